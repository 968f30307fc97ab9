"""A thread's entries as people read them."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import one_line, printable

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
    "unsent": Phrase("not sent: /unsent sends it", "未送信: /unsent で送信"),
    "waiting": Phrase("waiting for an answer", "回答待ち"),
}


def changes_of_model(found: Sequence[Entry]) -> dict[int, str]:
    """The model of each answer, by the entry's ID, where it is not the one that answered before."""
    answers = (entry for entry in found if entry.get("model"))
    return {next(run)["id"]: one_line(model, 80) for model, run in groupby(answers, lambda e: e["model"])}


def heading(entry: Entry) -> str:
    speaker = SPEAKERS[entry["role"]]
    return f"[{entry['turn']}] {speaker}: " if entry["role"] == "user" else f"{speaker}: "


def branch_heading(branch: int, lang: Lang) -> str:
    return Phrase(f"── Branch {branch} ──", f"── ブランチ {branch} ──").say(lang)


def notes(entry: Entry, lang: Lang) -> str:
    """What a reader must know beside the words: files that came with them, or why they stop."""
    marks = [one_line(name, 60) for name in entry.get("attachments", ())]
    if entry["role"] == "tool" and entry["status"] in ("unfinished", "interrupted"):
        marks.append(Phrase("outcome unknown", "結果は不明").say(lang))
    elif entry["status"] in MARKS:
        marks.append(MARKS[entry["status"]].say(lang))
    return " ".join(f"[{mark}]" for mark in marks)


def as_text(found: Sequence[Entry], lang: Lang, *, brief: bool = False) -> str:
    return "\n".join(_lines(found, lang, brief))


def _lines(found: Sequence[Entry], lang: Lang, brief: bool) -> Iterable[str]:
    branch, models = None, {} if brief else changes_of_model(found)
    for entry in found:
        if entry.get("branch") != branch:
            branch = entry["branch"]
            yield branch_heading(branch, lang)
        if not (brief and entry["role"] == "tool"):
            short = brief or (entry["role"] == "tool" and "card" not in entry["data"])
            content = one_line(entry["content"], 400) if short else printable(entry["content"])
            yield heading(entry) + " ".join(filter(None, (content, notes(entry, lang))))
            if model := models.get(entry["id"]):
                yield f"({model})"
