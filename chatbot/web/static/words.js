// The page's own words, in English and Japanese.

const PHRASES = {
  threads: ["Threads", "スレッド"],
  search: ["Search threads", "スレッドを検索"],
  noThreads: ["No threads yet", "スレッドはまだありません"],
  noHits: ["Nothing found", "見つかりませんでした"],
  more: ["Show more", "さらに表示"],
  earlier: ["Show earlier turns", "以前のやり取りを表示"],
  newThread: ["New thread", "新しいスレッド"],
  copyId: ["Copy the thread ID, for chatbot -t ID", "スレッド ID をコピー（chatbot -t ID で再開できます）"],
  copy: ["Copy", "コピー"],
  copied: ["Copied", "コピーしました"],
  otherLanguage: ["日本語", "English"],
  conversation: ["Conversation", "会話"],
  welcome: ["What would you like to know?", "何を知りたいですか？"],
  ownerScope: [
    "Threads are saved, and continue in the terminal.",
    "スレッドは保存され、ターミナルでも続けられます。",
  ],
  visitorScope: [
    "Ask about the weather and dates. Conversations are stored on this server.",
    "天気と日付について質問できます。会話はこのサーバーに保存されます。",
  ],
  examples: [
    ["Weather in Tokyo tomorrow", "What day is it?", "When is the next holiday in Japan?"],
    ["明日の東京の天気は？", "今日は何曜日？", "次の祝日はいつ？"],
  ],
  message: ["Message", "メッセージ"],
  keys: [
    "Enter sends · Shift+Enter adds a line · Esc stops",
    "Enter で送信 · Shift+Enter で改行 · Esc で停止",
  ],
  send: ["Send", "送信"],
  stop: ["Stop", "停止"],
  retry: ["Retry", "やり直す"],
  cancel: ["Never mind", "やめる"],
  you: ["You", "あなた"],
  assistant: ["Assistant", "アシスタント"],
  locked: ["These threads are private", "このスレッドは非公開です"],
  lockedHelp: [
    "Open the link that chatbot serve printed, or enter the token.",
    "chatbot serve が表示したリンクを開くか、トークンを入力してください。",
  ],
  token: ["Token", "トークン"],
  wrongToken: ["That token is not this server's.", "トークンが正しくありません。"],
  unlock: ["Open", "開く"],
  offline: [
    "The server cannot be reached. Check that it is running.",
    "サーバーに接続できません。起動しているか確認してください。",
  ],
  tooLarge: [
    "The message is too long. Send a shorter one.",
    "メッセージが長すぎます。短くして送ってください。",
  ],
  notServed: ["The server did not accept the request.", "サーバーがリクエストを受け付けませんでした。"],
  expiredLink: [
    "That link has expired: chatbot serve prints a new one each time it starts.",
    "リンクの有効期限が切れています。chatbot serve は起動のたびに新しいリンクを表示します。",
  ],
  otherBranch: [
    "That match is on another branch, so the thread has moved to it.",
    "該当する発言は別のブランチにあるため、そのブランチに切り替えました。",
  ],
  edit: ["Edit", "編集"],
  sendEdit: ["Save and send", "保存して送信"],
  editMoved: [
    "The message that you were editing is no longer on this branch, so your text is in the box below.",
    "編集中のメッセージがこのブランチからなくなったため、入力内容を下の欄に移しました。",
  ],
  dismiss: ["Cancel", "キャンセル"],
  unsent: ["Not sent", "未送信"],
  discard: ["Discard", "破棄"],
  save: ["Save", "保存"],
  previousVersion: ["Previous version", "前のバージョン"],
  nextVersion: ["Next version", "次のバージョン"],
  onward: ["Go back to the later turns", "巻き戻す前のやり取りに戻る"],
  thinking: ["Thinking…", "考えています…"],
  reasoning: ["Reasoning", "思考の過程"],
  results: [(count) => `${count} ${count === 1 ? "result" : "results"}`, (count) => `${count} 件`],
  sources: ["Sources", "出典"],
  attach: ["Attach files", "ファイルを添付"],
  needsWords: ["Add a message to go with the files.", "ファイルと一緒に送るメッセージを入力してください。"],
  filesTooLarge: [
    (most) => `One message takes at most ${most} MB of files. Remove some.`,
    (most) => `1 通に添付できるのは合計 ${most} MB までです。ファイルを減らしてください。`,
  ],
  unreadable: [
    (name) =>
      `${name} cannot be read: it is a folder, or has changed or moved. Remove it, and attach the files again.`,
    (name) =>
      `${name} を読み取れません。フォルダーか、変更・移動されたファイルです。外してから、ファイルを添付し直してください。`,
  ],
  remove: [(name) => `Remove ${name}`, (name) => `${name} を外す`],
  threadMenu: ["Thread menu", "スレッドのメニュー"],
  rename: ["Rename", "名前を変更"],
  title: ["Title", "タイトル"],
  branches: ["Branches", "ブランチ"],
  branchSummary: [
    (number, turns) => `Branch ${number} · ${turns} ${turns === 1 ? "turn" : "turns"}`,
    (number, turns) => `ブランチ ${number} · ${turns} ターン`,
  ],
  exportAs: [(format) => `Export as ${format}`, (format) => `${format} でエクスポート`],
  delete: ["Delete", "削除"],
  deleteWarning: [
    (title) => `“${title}” and all its branches will be erased. This cannot be undone.`,
    (title) => `「${title}」をすべてのブランチごと消去します。元には戻せません。`,
  ],
  deleted: ["The thread was deleted.", "スレッドを削除しました。"],
  deletedElsewhere: [
    "That thread was deleted in another window.",
    "スレッドは別のウィンドウで削除されました。",
  ],
  settings: ["Model, persona and documents", "モデル・ペルソナ・資料"],
  model: ["Model", "モデル"],
  persona: ["Persona", "ペルソナ"],
  effort: ["Reasoning effort", "推論の深さ"],
  byDefault: ["The model's default", "モデルの既定"],
  documents: ["Documents", "資料"],
  instructions: ["Instructions", "指示"],
  none: ["None", "なし"],
  noDocuments: [
    "None yet. Add some in a terminal: chatbot docs add NAME PATH",
    "まだありません。ターミナルで追加できます: chatbot docs add NAME PATH",
  ],
  noTurns: ["This thread has no turns yet.", "このスレッドにはまだターンがありません。"],
  help: [
    (list) => `${list}\nTo send a message that starts with a slash, double the slash.`,
    (list) => `${list}\nスラッシュで始まるメッセージは、スラッシュを 2 つ重ねると送れます。`,
  ],
  usage: [(usage) => `Usage: ${usage}`, (usage) => `使い方: ${usage}`],
  noCommand: [
    (name, more) =>
      `This page has no /${name}. /help lists its commands.${more} To send it as a message, start with //${name}`,
    (name, more) =>
      `/${name} はこのページでは使えません。/help で一覧を表示できます。${more}メッセージとして送るには //${name} と入力してください。`,
  ],
  commandInEdit: [
    "Commands run from the message box. To send this as a message, double the slash.",
    "コマンドはメッセージ欄から実行します。メッセージとして送るには、スラッシュを 2 つ重ねてください。",
  ],
  moreInTerminal: [
    " The terminal has more, and chatbot -t ID opens a thread there.",
    "ターミナル（chatbot -t ID）では、ほかのコマンドも使えます。",
  ],
  statuses: [
    {
      waiting: "Waiting for an answer",
      unfinished: "Unfinished",
      interrupted: "Stopped",
      cut: "Cut short",
      length: "Stopped at the length limit",
      filtered: "Stopped by a content filter",
      failed: "Failed",
      rejected: "Not accepted",
      cancelled: "Cancelled",
    },
    {
      waiting: "回答待ち",
      unfinished: "未完了",
      interrupted: "中断しました",
      cut: "途中で切れました",
      length: "長さの上限で停止しました",
      filtered: "コンテンツフィルターで停止しました",
      failed: "失敗しました",
      rejected: "送信できませんでした",
      cancelled: "キャンセルしました",
    },
  ],
  tools: [
    {
      get_weather: "Weather",
      get_date: "Calendar",
      search_wikipedia: "Wikipedia",
      search_web: "Web search",
      search_docs: "Documents",
      recall: "Earlier turns",
    },
    {
      get_weather: "天気",
      get_date: "カレンダー",
      search_wikipedia: "Wikipedia",
      search_web: "ウェブ検索",
      search_docs: "資料",
      recall: "過去の会話",
    },
  ],
};

const preferred = localStorage.getItem("lang") || document.documentElement.lang || navigator.language;
export const lang = preferred.startsWith("ja") ? "ja" : "en";
export const words = Object.fromEntries(
  Object.entries(PHRASES).map(([key, [en, ja]]) => [key, lang === "ja" ? ja : en]),
);

export function translatePage() {
  document.documentElement.lang = lang;
  for (const node of document.querySelectorAll("[data-text]")) node.textContent = words[node.dataset.text];
  for (const node of document.querySelectorAll("[data-label]")) {
    node.ariaLabel = words[node.dataset.label];
    if (node.matches("input, textarea")) node.placeholder = node.ariaLabel;
    if (node.matches("button")) node.title = node.ariaLabel;
  }
}

export function switchLanguage() {
  localStorage.setItem("lang", lang === "ja" ? "en" : "ja");
  location.reload();
}
