"""The size of a message, which every front end checks before it reads more."""

from chatbot.phrases import Problem, UsageProblem

MESSAGE_BYTES = 4_000_000


def check_size(text: str) -> None:
    if len(text) > MESSAGE_BYTES or len(text.encode(errors="replace")) > MESSAGE_BYTES:
        raise too_large()


def too_large() -> Problem:
    return UsageProblem(
        f"The message is over the limit of {MESSAGE_BYTES // 10**6} MB. Send a part of it.",
        f"メッセージが上限の {MESSAGE_BYTES // 10**6} MB を超えています。分けて送ってください。",
    )
