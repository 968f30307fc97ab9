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
  keys: ["Enter sends · Shift+Enter adds a line · Esc stops", "Enter で送信 · Shift+Enter で改行 · Esc で停止"],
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
  dropped: [
    "The connection dropped. The answer so far is saved.",
    "接続が切れました。ここまでの回答は保存されています。",
  ],
  tooLarge: ["The message is too long. Send a shorter one.", "メッセージが長すぎます。短くして送ってください。"],
  notServed: ["The server did not accept the request.", "サーバーがリクエストを受け付けませんでした。"],
  otherBranch: [
    "That match is on another branch of this thread. /branches in the terminal lists them.",
    "該当する発言は別のブランチにあります。ターミナルの /branches で一覧を表示できます。",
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
      recall: "Earlier turns",
    },
    {
      get_weather: "天気",
      get_date: "カレンダー",
      search_wikipedia: "Wikipedia",
      search_web: "ウェブ検索",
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
