"""Threads and search results as rows, for the subcommands and the REPL alike."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import fold, one_line
from chatbot.terminal.style import DIM, REVERSE, Style

if TYPE_CHECKING:
    from chatbot.conversation import Hit, Thread

ROWS = 30
NO_THREADS = Phrase("There are no threads yet.", "スレッドはまだありません。")
NO_HITS = Phrase("Nothing was found.", "見つかりませんでした。")
_AGES = (
    (365 * 86400, Phrase("{:>3}y ago", "{:>3}年前  ")),
    (86400, Phrase("{:>3}d ago", "{:>3}日前  ")),
    (3600, Phrase("{:>3}h ago", "{:>3}時間前")),
    (60, Phrase("{:>3}m ago", "{:>3}分前  ")),
    (0, Phrase("just now", "たった今 ")),
)


def thread_row(thread: Thread, lang: Lang) -> str:
    seconds = max(0.0, time.time() - thread.updated)
    unit, age = next(entry for entry in _AGES if seconds >= entry[0])
    turns = Phrase("turn " if thread.turns == 1 else "turns", "ターン").say(lang)
    mark = Phrase("[waiting] ", "[回答待ち] ").say(lang) * thread.waiting
    title = one_line(thread.title or "", 80)
    return f"{age.say(lang).format(int(seconds // (unit or 1)))} {thread.turns:>4} {turns}  {mark}{title}"


def hit_rows(hits: Sequence[Hit], lang: Lang, style: Style) -> Iterator[str]:
    for hit in hits:
        day = time.strftime("%Y-%m-%d", time.localtime(hit.created))
        where = f"{hit.thread}  {Phrase('turn', 'ターン').say(lang)} {hit.turn}  {day}"
        yield f"{style(where, DIM)}  {one_line(hit.title, 60)}\n    {hit.before}{style(hit.match, REVERSE)}{hit.after}"


def confirm_delete(thread: Thread) -> Phrase:
    title = one_line(thread.title or thread.id, 60)
    return Phrase(
        f'Erase "{title}" and all its branches for good? [y/N]',
        f"「{title}」をすべてのブランチごと完全に消去しますか？ [y/N]",
    )


def is_yes(reply: str) -> bool:
    return fold(reply).strip() in ("y", "yes", "はい")
