"""The limits on files, and the sentences with which a file is refused."""

from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import one_line

MB = 1024 * 1024
MOST_FILE_BYTES = 50 * MB
MOST_UNPACKED_BYTES = 100 * MB
MOST_TEXT_BYTES = 2 * MB

BINARY = Phrase("binary", "バイナリ")
EMPTY = Phrase("empty", "空")
IMAGE = Phrase("image", "画像")
UNREADABLE = Phrase("unreadable", "読み込み不可")


class FileProblem(UsageProblem):
    """One file cannot be used. A folder goes on without it, and gives the reason in a word or two."""

    reason = UNREADABLE


def about(name: str, en: str, ja: str) -> Phrase:
    """A sentence that starts with the name of a file."""
    name = one_line(name, 200)
    return Phrase(f"{name} {en}", f"{name} {ja}")


def refusal(name: str, en: str, ja: str, reason: Phrase = UNREADABLE) -> FileProblem:
    problem = FileProblem(*about(name, en, ja))
    problem.reason = reason
    return problem


def empty(name: str) -> FileProblem:
    return refusal(name, "is empty.", "は空です。", EMPTY)


def damaged(name: str, kind: str) -> FileProblem:
    return refusal(
        name,
        f"is a damaged {kind} file. Save it again.",
        f"は壊れた {kind} ファイルです。保存し直してください。",
        Phrase("damaged", "破損"),
    )


def encrypted(name: str) -> FileProblem:
    return refusal(
        name,
        "is encrypted. Save a copy without a password, and use that.",
        "は暗号化されています。パスワードなしで保存し直してください。",
        Phrase("encrypted", "暗号化"),
    )


def too_large(name: str, en: str, ja: str) -> FileProblem:
    """`en` and `ja` state the limit."""
    return refusal(
        name,
        f"is too large: the limit is {en}. Use a part of it, or a smaller copy.",
        f"は大きすぎます（上限 {ja}）。分割するか、小さくしてください。",
        Phrase("too large", "大きすぎる"),
    )


def check_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise too_large(name, f"{most // MB:,} MB", f"{most // MB:,} MB")


def check_text_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise too_large(name, f"{most // MB} MB of text", f"テキスト {most // MB} MB")
