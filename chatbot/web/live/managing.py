"""What only the owner may do from the page: attach files, choose settings, and reshape, export or delete a thread."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from operator import methodcaller
from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import AfterValidator, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from chatbot.conversation import MESSAGE_BYTES, personas
from chatbot.files.attachments import MOST_FILES, check_fit, from_bytes
from chatbot.files.index.sets import set_names
from chatbot.parts import File, Json
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line, storable
from chatbot.providers import EFFORTS, choose_model
from chatbot.providers.listing import list_all
from chatbot.web.live.acting import Number, Send
from chatbot.web.live.view import chosen_settings
from chatbot.web.live.window import Acted, FromPage, Seen
from chatbot.web.policy import UPLOAD_MB
from chatbot.web.refusal import Refusal
from chatbot.web.routes import reading
from chatbot.web.routes.bodies import JsonRoute, Said

router = APIRouter(route_class=JsonRoute)


class Choose(Seen):
    """Only what is given is changed. An empty value removes it."""

    title: Said | None = None
    model: str | None = None
    persona: str | None = None
    effort: str | None = None
    documents: list[str] | None = None
    instructions: Annotated[str, AfterValidator(storable)] | None = None


class Keep(Seen):
    keep: Number | None = None


class Unsent(Seen):
    message: Number


@asynccontextmanager
async def _form(request: Request) -> AsyncIterator[FormData]:
    try:
        async with request.form(max_files=MOST_FILES, max_fields=1, max_part_size=2 * MESSAGE_BYTES) as form:
            yield form
    except HTTPException:  # The page writes no malformed form, so it has passed one of those limits.
        raise Refusal(
            413,
            f"A message takes at most {MOST_FILES} files and {MESSAGE_BYTES:,} bytes of text.",
            f"1 通で送れるのは、ファイル {MOST_FILES} 個、本文 {MESSAGE_BYTES:,} バイトまでです。",
        ) from None


@router.post("/upload", max_body_size=UPLOAD_MB * 1_000_000 + MESSAGE_BYTES)
async def upload(request: Request, window: FromPage) -> Acted:
    """A message with its files. A file's name is only a label: nothing is read from the server's disk."""
    async with _form(request) as form:
        try:
            body = Send.model_validate_json(str(form.get("message")))
        except ValidationError as invalid:
            raise RequestValidationError(invalid.errors()) from None
        sees, room = await window.at_rest(body).room()
        files: list[File] = []
        remarks: list[Phrase] = []
        for part in form.getlist("files"):
            if isinstance(part, UploadFile):
                name = one_line((part.filename or "file").replace("%22", '"'), 200)  # As browsers spell it.
                attached = await asyncio.to_thread(from_bytes, await part.read(), name, sees=sees)
                files += attached.files
                remarks += attached.remarks
                check_fit(files)
    check_fit(files, room)
    text = window.checked(body.text)
    return await window.begin(body, lambda conversation: conversation.send(text, files), remarks=remarks)


@router.post("/preconnect")
async def preconnect(body: Seen, window: FromPage) -> None:
    window.conversation(body.thread).preconnect()


@router.post("/settings")
async def settings(body: Choose, window: FromPage) -> Acted:
    conversation = window.on_seen_turn(body)
    preferences = conversation.preferences
    model = body.model and choose_model(conversation.settings, body.model).spec  # Refused before any change.
    # The persona first, since it brings a model, documents and instructions that the rest may replace.
    remarks = () if body.persona is None else preferences.set_persona(body.persona or None)
    if model:
        preferences.set_model(model)
        if window.bot.settings.source("CHATBOT_MODEL") == "option":
            window.board.models[conversation.id] = model
    if body.effort is not None:
        preferences.set_effort(body.effort)
    if body.documents is not None:
        preferences.set_docs(body.documents)
    if body.instructions is not None:
        preferences.set_system(window.checked(body.instructions).strip() or None)
    if body.title is not None:
        preferences.set_title(body.title)
    return window.acted(conversation, *remarks)


@router.post("/rewind")
async def rewind(body: Keep, window: FromPage) -> Acted:
    conversation = window.at_rest(body)
    await conversation.rewind(body.keep)
    return window.acted(conversation)


@router.post("/fork")
async def fork(body: Keep, window: FromPage) -> Acted:
    conversation = window.at_rest(body)
    await conversation.fork(body.keep)
    return window.acted(conversation)


@router.post("/delete")
async def delete(body: Seen, window: FromPage) -> Acted:
    conversation = window.at_rest(body)
    window.board.forget(conversation.id)
    return window.acted(conversation, await conversation.delete())


@router.post("/resend")
async def resend(body: Unsent, window: FromPage) -> Acted:
    for held in window.at_rest(body).history.unsent():
        if held.id == body.message:
            return await window.begin(body, methodcaller("send", held.content, held.of(File), held=held.id))
    raise Refusal(409, "That message is no longer waiting.", "そのメッセージはもう残っていません。")


@router.post("/discard")
async def discard(body: Unsent, window: FromPage) -> Acted:
    conversation = window.at_rest(body)
    conversation.discard(body.message)
    return window.acted(conversation)


router.get("/threads")(reading.threads)  # Here too, where the sidebar's polling has the followers' rate.


@router.get("/threads/{thread}/branches")
async def branches(thread: str, window: FromPage) -> list[Json]:
    history = window.conversation(thread).history
    current = history.thread.branch
    return [
        {
            "number": node.number,
            "turns": node.turn,
            "prompt": one_line(node.prompt, 100),
            "answer": one_line(node.answer, 100),
            "current": node.number == current,
        }
        for node in history.branches()
    ]


@router.get("/threads/{thread}/export")
async def export(thread: str, format: Literal["md", "json", "csv"], window: FromPage) -> Response:
    pieces = []
    for piece in window.conversation(thread).exported(format):
        pieces.append(piece)
        await asyncio.sleep(0)  # Other people's answers go on streaming.
    return Response("".join(pieces), media_type="application/octet-stream")


@router.get("/options")
async def options(window: FromPage) -> Json:
    return {
        "personas": [path.stem for path in personas(window.bot.settings).values()],
        "efforts": EFFORTS,
        "collections": set_names(window.bot.settings),
        "defaults": chosen_settings(window.conversation(None)),
    }


@router.get("/models")
async def models(window: FromPage) -> list[str]:
    listings = await asyncio.to_thread(list_all, window.bot.settings)
    return [*(f"{each.provider.name}:{name}" for each in listings for name in each.models), "builtin"]
