"""Choosing the documents that a thread searches, and reading what it cited."""

from collections.abc import Iterator

from chatbot.parts import Citation
from chatbot.plaintext import fold, printable
from chatbot.terminal.registry import command, optional_number
from chatbot.terminal.session import Session
from chatbot.terminal.sources import draw_source, find_sources

_OFF = ("off", "clear", "none", "-")


def _sets(session: Session) -> Iterator[tuple[str, str]]:
    from chatbot.files.index.sets import set_names

    return ((name, "") for name in [*set_names(session.conversation.settings), "off"])


@command(
    "/docs [NAME…|off]",
    "show or choose the documents to search",
    "検索する文書セットを表示、または選ぶ",
    _sets,
)
async def docs(session: Session, argument: str) -> None:
    from chatbot.files.index.sets import NO_SETS, set_names

    conversation = session.conversation
    known = set_names(conversation.settings)
    if argument:
        is_off = fold(argument) in _OFF and fold(argument) not in known
        conversation.preferences.set_docs([] if is_off else [argument])
    chosen = printable(", ".join(conversation.thread.options.docs))
    session.say(f"Documents: {chosen or '-'}", f"文書セット: {chosen or '-'}")
    if chosen and not any(on and tool.name == "search_docs" for tool, on in await conversation.tools()):
        session.say(
            "They are not searched now, because the guard is on or the tool search_docs is off.",
            "ガードが有効か、ツール search_docs が無効のため、今は検索しません。",
        )
    if not known:
        session.say(*NO_SETS)
    elif not argument:
        session.say(f"Choose from: {', '.join(known)}", f"選べるセット: {', '.join(known)}")


@command(
    "/sources [N]",
    "show the passages that were last cited, or number N",
    "直前に引用された文章（または N 番）を表示",
)
async def sources(session: Session, argument: str) -> None:
    messages = session.conversation.history.newest_first()
    for source in find_sources((each.of(Citation) for each in messages), optional_number(argument)):
        session.output.say(draw_source(source, session.style))
