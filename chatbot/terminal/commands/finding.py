"""Finding, naming, saving and erasing threads."""

from collections.abc import Iterator
from pathlib import Path

from chatbot.conversation import read_uuid
from chatbot.events import Outcome
from chatbot.phrases import UsageProblem
from chatbot.plaintext import fold, one_line
from chatbot.terminal.listing import NO_HITS, NO_THREADS, ROWS, confirm_delete, hit_rows, is_yes, thread_row
from chatbot.terminal.registry import command, typed_path
from chatbot.terminal.session import Session, is_quit


def _threads(session: Session) -> Iterator[tuple[str, str]]:
    for thread in session.bot.threads(ROWS):
        yield thread.id[:8], one_line(thread.title or "", 40)


@command("/threads", "pick a thread; type to filter", "スレッドを選ぶ（入力で絞り込み）")
async def threads(session: Session, _: str) -> Outcome | None:
    found = session.bot.threads(None if session.pick else ROWS)
    if not found:
        session.say(*NO_THREADS)
    elif session.pick is None:
        session.output.say("\n".join(f"{thread.id}  {thread_row(thread, session.lang)}" for thread in found))
    elif line := await session.pick(found):
        if is_quit(line):
            raise SystemExit(0)
        return session.switch(read_uuid(line) or line)
    return None


@command("/search TEXT", "find words in every thread and branch", "すべてのスレッドとブランチを検索")
async def search(session: Session, argument: str) -> None:
    session.hits = session.bot.search(argument, ROWS // 2)
    if not session.hits:
        session.say(*NO_HITS)
        return
    rows = hit_rows(session.hits, session.lang, session.style)
    session.output.say("\n".join(f"{number:>2}. {row}" for number, row in enumerate(rows, 1)))
    session.say("/open N opens one.", "/open N で開けます。")


@command(
    "/open N|ID",
    "open a search result, or a thread by the start of its ID",
    "検索結果 N、または ID の先頭でスレッドを開く",
    _threads,
)
async def open_(session: Session, argument: str) -> Outcome:
    hits = {str(number): hit for number, hit in enumerate(session.hits, 1)}
    if (hit := hits.get(fold(argument))) is None:
        return session.switch(session.bot.find(argument).id)
    thread = session.bot.find(hit.thread)
    session.conversation.open(thread.id)
    if (branch := session.conversation.history.branch_holding(hit.message)) != thread.branch:
        await session.conversation.move_to_branch(branch)
        session.say(f"Moved to branch {branch}.", f"ブランチ {branch} に移りました。")
    return session.switch(thread.id, showing=hit.turn)


@command("/title [TEXT]", "show or change the thread's title", "スレッドの題名を表示、または変更する")
async def title(session: Session, argument: str) -> None:
    if argument:
        session.conversation.preferences.set_title(argument)
    text = one_line(session.conversation.thread.title or "-", 200)
    session.say(f"Title: {text}", f"題名: {text}")


@command(
    "/export [FILE]",
    "save this thread as .md, .json or .csv",
    "このスレッドを .md、.json、.csv で保存する",
    "path",
)
async def export(session: Session, argument: str) -> None:
    thread = _stored(session)
    path = typed_path(argument) if argument else Path(f"chat-{thread[:8]}.md")
    session.conversation.export(path)
    shown = one_line(str(path.absolute()), 400)
    session.say(f"Saved {shown}", f"{shown} に保存しました。")


@command("/delete [--yes]", "erase this thread, after asking", "このスレッドを消去する（確認あり）")
async def delete(session: Session, argument: str) -> Outcome | None:
    _stored(session)

    async def erase_if_confirmed(reply: str) -> Outcome | None:
        if is_yes(reply):
            session.say(*await session.conversation.delete() or ("Deleted.", "消去しました。"))
            session.recap()
            return None
        session.say("Not deleted.", "消去しませんでした。")
        # Anything but a plain no was meant for the model.
        from chatbot.language.replies import is_cancel

        declined = fold(reply).strip() in ("n", "no", "いいえ") or is_cancel(reply)
        return None if declined else await session.send(reply)

    if is_yes(argument.lstrip("-")):
        return await erase_if_confirmed("yes")
    if argument:
        raise UsageProblem(
            "/delete erases this thread. For another, run: chatbot delete ID",
            "/delete は現在のスレッドを消去します。ほかのスレッドは chatbot delete ID で消去できます。",
        )
    session.follow = erase_if_confirmed
    session.say(*confirm_delete(session.conversation.thread))
    return None


def _stored(session: Session) -> str:
    if not session.conversation.history.exists:
        raise UsageProblem("This thread has no turns yet.", "このスレッドにはまだターンがありません。")
    return session.conversation.id
