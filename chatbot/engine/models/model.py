"""One request to a chat model: streamed, retried while that is safe, and never passed off as whole."""

import asyncio
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from chatbot.engine.models.connection import Connection
from chatbot.engine.models.faults import Fault, diagnose, silence
from chatbot.engine.models.reply import Ending, Reply
from chatbot.engine.models.think_tags import OpeningTag
from chatbot.engine.models.traced import traced
from chatbot.engine.models.wire import Wire
from chatbot.engine.outcome import Unanswered
from chatbot.engine.request import Completion, Request
from chatbot.parts import Reasoning, Text, Usage
from chatbot.phrases import Phrase, Problem
from chatbot.providers import ModelChoice
from chatbot.providers.catalogue import profile
from chatbot.providers.window import prompt_budget
from chatbot.settings import Settings
from chatbot.store.records import Status

Notify = Callable[[Phrase], None]
OnPiece = Callable[[Text | Reasoning], None]

_BACK_OFF = (1, 2, 4)
_LONGEST_WAIT = 120
_STATUS: dict[str, Status] = {"cut": "cut", "filtered": "rejected", "rejected": "rejected"}
_ENDINGS: dict[Ending, Phrase] = {
    "length": Phrase(
        "The answer stopped at the length limit. Ask it to go on, or raise CHATBOT_MAX_TOKENS.",
        "回答が長さの上限で止まりました。続きを頼むか、CHATBOT_MAX_TOKENS を上げてください。",
    ),
    "filtered": Phrase(
        "The provider's content filter stopped the answer. Try other words.",
        "プロバイダーのコンテンツフィルターが回答を止めました。別の言い方を試してください。",
    ),
    "cut": Phrase(
        "The answer was cut off before its end{}. Use /retry.",
        "回答が途中で切れました{}。/retry でやり直せます。",
    ),
}
_UNMARKED = Phrase(
    "This model does not mark where its reasoning starts, so some showed as text. From now on it is kept apart.",
    "このモデルは思考の始まりを示さないため、一部が本文として表示されました。次回からは分けて扱います。",
)


class ModelFault(Unanswered):
    def __init__(self, phrase: Phrase, status: Status, kind: str, usage: Usage | None = None) -> None:
        super().__init__(phrase, status, usage)
        self.kind = kind


class Model:
    """A chat model, with its window. Building one blocks while its library is imported."""

    def __init__(self, choice: ModelChoice, settings: Settings) -> None:
        self.choice = choice
        self._connection = Connection(choice)
        self._opening_tag = OpeningTag(choice, settings)
        with ThreadPoolExecutor(1) as pool:
            budget = pool.submit(prompt_budget, choice, settings)  # The server answers during the import.
            self._wire = _open_wire(choice, self._connection)
        self.budget = budget.result()
        self.takes_images = profile(choice.name).get("image_inputs") is not False

    async def preconnect(self) -> None:
        """Opens or refreshes the connection, sending no text and no key. Call it freely: it never raises."""
        await self._wire.preconnect()

    async def aclose(self) -> None:
        await self._wire.aclose()

    async def complete(
        self, request: Request, notify: Notify | None, on_piece: OnPiece = lambda _: None
    ) -> Completion:
        """Raises ModelFault unless the reply is whole, so a cut tool call never runs.

        With nobody to notify, a busy server is not waited for.
        """
        pauses = iter(_BACK_OFF if notify else ())
        asking = partial(self._complete, request, notify or (lambda _: None), on_piece, pauses)
        return await traced(self.choice, request, asking)

    async def _complete(
        self, request: Request, notify: Notify, on_piece: OnPiece, pauses: Iterator[int]
    ) -> Completion:
        while True:
            offered = [function.name for function in request.functions]
            reply = Reply(on_piece, offered, self._opening_tag.is_left_out and request.effort != "none")
            fault = await self._attempt(request, reply)
            if fault is None:
                return self._whole(reply, notify)
            if reply.is_empty and self._do_without(fault, request, notify):
                continue
            pause = next(pauses, None)
            seconds = max(fault.retry_after or 0, pause or 0)
            # Asking again after the first word would repeat it.
            if fault.kind != "busy" or reply.has_text or pause is None or seconds > _LONGEST_WAIT:
                status: Status = "cut" if reply.has_text else _STATUS.get(fault.kind, "failed")
                raise ModelFault(fault.phrase, status, fault.kind, reply.usage)
            notify(
                Phrase(
                    f"The model is busy. Retrying in {seconds:g} s…",
                    f"モデルが混み合っています。{seconds:g} 秒後に再試行します…",
                )
            )
            await asyncio.sleep(seconds)

    async def _attempt(self, request: Request, reply: Reply) -> Fault | None:
        try:
            await self._wire.stream(request, reply)
        except Problem:
            raise
        except Exception as error:
            reply.flush()
            # Some servers break the connection, or send a stray line, after a whole answer.
            fault = diagnose(error, self.choice)
            return None if fault.kind == "cut" and reply.ending == "complete" else fault
        reply.flush()
        return silence(self.choice, request) if reply.is_empty and not reply.finish_reason else None

    def _do_without(self, fault: Fault, request: Request, notify: Notify) -> bool:
        """Whether the server refused a feature that the request can leave out, now and from now on."""
        wire = self._wire
        for feature, wording in wire.optional if fault.refusal else ():
            if feature not in wire.refused and re.search(wording, fault.refusal, re.IGNORECASE):
                if not {"effort": request.effort, "schema": request.schema is not None}.get(feature, True):
                    continue
                wire.refused.add(feature)
                if feature == "effort":
                    name = self.choice.spec
                    notify(
                        Phrase(
                            f"{name} does not take the effort {request.effort}, so it answers without it.",
                            f"{name} は effort {request.effort} に対応していないため、指定なしで回答します。",
                        )
                    )
                return True
        return False

    def _whole(self, reply: Reply, notify: Notify) -> Completion:
        if reply.lacked_opening_tag is not None:
            self._opening_tag.learn(reply.lacked_opening_tag)
            if reply.lacked_opening_tag:
                notify(_UNMARKED)
        if (ending := reply.ending) != "complete":
            reason = re.sub(r"[^\w .-]", "", reply.finish_reason)[:60]
            phrase = Phrase(*(text.format(reason and f" ({reason})") for text in _ENDINGS[ending]))
            raise ModelFault(phrase, ending, "cut", reply.usage)
        return reply.completion()


def _open_wire(choice: ModelChoice, connection: Connection) -> Wire:
    """Each library is imported only when a model needs it."""
    try:
        match choice.protocol:
            case "anthropic":
                from chatbot.engine.models.claude import Claude

                return Claude(choice, connection)
            case "responses":
                from chatbot.engine.models.responses import Responses

                return Responses(choice, connection)
            case "watsonx":
                from chatbot.engine.models.watsonx import Watsonx

                return Watsonx(choice, connection)
            case "chat":
                from chatbot.engine.models.chat import Chat

                return Chat(choice, connection)
    except Exception as error:  # watsonx signs in here.
        raise Problem(*diagnose(error, choice).phrase) from error
