"""The one line that says what was attached and what was left out."""

from collections.abc import Sequence

from chatbot.parts import File
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line
from chatbot.tokens import IMAGE_TOKENS, count_tokens

Omitted = Sequence[tuple[str, Phrase]]  # Names, each with its reason.

_NAMES_SHOWN = 3


def tokens_of(files: Sequence[File]) -> int:
    return sum(
        IMAGE_TOKENS
        if file.is_image
        else count_tokens(f'<file name="{file.name}">{file.data.decode()}</file>')
        for file in files
    )


def summary(files: Sequence[File], omitted: Omitted, most: int = _NAMES_SHOWN) -> Phrase:
    names, size, rest = _some([file.name for file in files], most), tokens_of(files), left_out(omitted)
    count = Phrase(f"{len(files)} files, ", f"{len(files)} 件、") if len(files) > 1 else Phrase("", "")
    return Phrase(
        f"Attached {names.en} ({count.en}about {size:,} tokens). {rest.en}".strip(),
        f"{names.ja} を添付しました（{count.ja}約 {size:,} トークン）。{rest.ja}",
    )


def left_out(omitted: Omitted) -> Phrase:
    if not omitted:
        return Phrase("", "")
    groups: dict[Phrase, list[str]] = {}
    for name, reason in omitted:
        groups.setdefault(reason, []).append(name)
    en = "; ".join(f"{_some(names).en} ({reason.en})" for reason, names in groups.items())
    ja = "、".join(f"{_some(names).ja}（{reason.ja}）" for reason, names in groups.items())
    return Phrase(f"Left out: {en}.", f"除外: {ja}。")


def _some(names: Sequence[str], most: int = _NAMES_SHOWN) -> Phrase:
    shown, more = ", ".join(one_line(name, 80) for name in names[:most]), len(names) - most
    return (
        Phrase(f"{shown} and {more:,} more", f"{shown} ほか {more:,} 件")
        if more > 0
        else Phrase(shown, shown)
    )
