"""What anyone may do from the page. Each returns as soon as it is under way; the page sees the rest by following."""

import asyncio
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from chatbot.conversation import Conversation, Moved
from chatbot.events import Outcome
from chatbot.phrases import Phrase, Problem
from chatbot.web.live.window import Acted, FromPage, Seen
from chatbot.web.refusal import Refusal
from chatbot.web.routes.bodies import JsonRoute, Said
from chatbot.web.turns import stop

Number = Annotated[int, Field(ge=0, lt=2**63)]
_STOP_PATIENCE_SECONDS = 2
_KEPT = Phrase(
    "The retry failed, so this is still the earlier answer.",
    "やり直しに失敗したため、前の回答を表示しています。",
)

router = APIRouter(route_class=JsonRoute)


class Send(Seen):
    text: Said


class Edit(Send):
    turn: Number


class Move(Seen):
    number: Number = 0
    message: Number | None = None  # In place of a number: the branch that holds this.


@router.post("/send")
async def send(body: Send, window: FromPage) -> Acted:
    return await window.begin(body, window.sending(body.text))


@router.post("/edit")
async def edit(body: Edit, window: FromPage) -> Acted:
    text = window.checked(body.text)
    return await window.begin(body, lambda conversation: conversation.edit(body.turn, text))


@router.post("/retry")
async def retry(body: Seen, window: FromPage) -> Acted:
    return await window.begin(body, _retry_or_go_back, has_words=False)


async def _retry_or_go_back(conversation: Conversation) -> Outcome:
    """A try that fails must not take the place of a good answer."""
    branch, head = conversation.thread.branch, conversation.history.head
    try:
        return await conversation.retry()
    except Problem as problem:
        if head and head.kind == "answer" and head.content and not isinstance(problem, Moved):
            await conversation.move_to_branch(branch)
            if (
                conversation.thread.head != head.id
            ):  # The retry took over a branch that a rewind had just made.
                await conversation.move_to_branch(conversation.history.branch_holding(head.id))
                if conversation.thread.turns > head.turn:
                    await conversation.rewind(head.turn)
            conversation.notify(_KEPT)
        raise


@router.post("/cancel")
async def cancel(body: Seen, window: FromPage) -> Acted:
    conversation = window.at_rest(body)
    if not (body.thread and await conversation.cancel()):
        raise Refusal(409, "No question is waiting.", "回答待ちの質問はありません。")
    return window.acted(conversation)


@router.post("/branch")
async def branch(body: Move, window: FromPage) -> Acted:
    conversation = window.at_rest(body)
    number = conversation.history.branch_holding(body.message) if body.message else body.number
    await conversation.move_to_branch(number)
    return window.acted(conversation)


@router.post("/stop", name="stop")
async def stop_(body: Seen, window: FromPage) -> Acted:
    conversation = window.on_seen_turn(body)
    if turn := window.board.get(conversation.id).turn:
        stop(turn)
        await asyncio.wait([turn])
    elif conversation.answering():
        conversation.ask_to_stop()
        await _wait_for_rest(conversation)
    return window.acted(conversation)


async def _wait_for_rest(conversation: Conversation) -> None:
    try:
        async with asyncio.timeout(_STOP_PATIENCE_SECONDS):
            while conversation.answering():
                await asyncio.sleep(0.1)
    except TimeoutError:
        raise Refusal(
            409,
            "This answer was begun in a terminal or by a script. Stop it there.",
            "この応答はターミナルかスクリプトで始めたものです。そちらで停止してください。",
        ) from None
