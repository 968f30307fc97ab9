"""A thread as people read it."""

from collections.abc import Iterable, Sequence
from typing import Any

from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import one_line, printable
from chatbot.store import Store
from chatbot.store.records import ROLES, Message, Thread

Entry = dict[str, Any]

SPEAKERS = {"user": "User", "assistant": "Assistant", "tool": "Tool"}
MARKS = {
    "unfinished": Phrase("unfinished", "未完了"),
    "interrupted": Phrase("interrupted", "中断"),
    "cut": Phrase("cut short", "途中で切断"),
    "length": Phrase("stopped at the length limit", "長さの上限で停止"),
    "filtered": Phrase("stopped by a content filter", "コンテンツフィルターで停止"),
    "failed": Phrase("failed", "失敗"),
    "rejected": Phrase("not accepted", "送信不可"),
    "refused": Phrase("refused", "対象外"),
    "cancelled": Phrase("cancelled", "キャンセル"),
    "waiting": Phrase("waiting for an answer", "回答待ち"),
}


def entries(store: Store, thread: Thread, last_turns: int | None = None) -> list[Entry]:
    """The current branch, oldest first."""
    path = store.messages.path(thread.head, after_turn=thread.turns - last_turns if last_turns else 0)
    return [_entry(message, message.id == thread.head) for message in path if message.visible]


def all_entries(store: Store, thread: Thread) -> list[Entry]:
    """Every branch. A message appears once, under the first branch that holds it."""
    branches = store.threads.branches(thread.id)
    heads = {branch.head for branch in branches}
    seen: set[int] = set()
    found: list[Entry] = []
    for branch in branches:
        own = []
        for message in store.messages.back_from(branch.head):
            if message.id in seen:
                break
            seen.add(message.id)
            if message.visible:
                own.append(_entry(message, message.id in heads) | {"branch": branch.number})
        found += reversed(own)
    return found


def branch_holding(store: Store, thread: Thread, message: int) -> int:
    """The current branch if the message is on it, else the first that it is on."""
    for branch in sorted(store.threads.branches(thread.id), key=lambda b: b.number != thread.branch):
        reached = next((m.id for m in store.messages.back_from(branch.head) if m.id <= message), None)
        if reached == message:
            return branch.number
    return thread.branch


def _entry(message: Message, is_head: bool) -> Entry:
    entry: Entry = {
        "id": message.id,
        "turn": message.turn,
        "role": ROLES[message.kind],
        "content": message.content,
        "status": "waiting" if is_head and message.kind == "question" else message.status,
    }
    if message.kind == "result":
        entry |= {"name": message.data["name"], "data": message.data.get("data", {})}
    if files := message.data.get("attachments"):
        entry["attachments"] = [file["name"] for file in files]
    return entry


def heading(entry: Entry) -> str:
    speaker = SPEAKERS[entry["role"]]
    return f"[{entry['turn']}] {speaker}: " if entry["role"] == "user" else f"{speaker}: "


def branch_heading(branch: int, lang: Lang) -> str:
    return Phrase(f"── Branch {branch} ──", f"── ブランチ {branch} ──").say(lang)


def notes(entry: Entry, lang: Lang) -> str:
    """What a reader must know beside the words: files that came with them, or why they stop."""
    marks = [one_line(name, 60) for name in entry.get("attachments", ())]
    if entry["status"] in MARKS:
        marks.append(MARKS[entry["status"]].say(lang))
    return " ".join(f"[{mark}]" for mark in marks)


def as_text(found: Sequence[Entry], lang: Lang, *, brief: bool = False) -> str:
    return "\n".join(_lines(found, lang, brief))


def _lines(found: Sequence[Entry], lang: Lang, brief: bool) -> Iterable[str]:
    branch = None
    for entry in found:
        if entry.get("branch") != branch:
            branch = entry["branch"]
            yield branch_heading(branch, lang)
        if not (brief and entry["role"] == "tool"):
            short = brief or (entry["role"] == "tool" and "card" not in entry["data"])
            content = one_line(entry["content"], 400) if short else printable(entry["content"])
            yield heading(entry) + " ".join(filter(None, (content, notes(entry, lang))))
