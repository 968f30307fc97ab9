"""A stored turn, as messages that every provider accepts."""

import json
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from chatbot.engine.request import AnswerPart, Utterance
from chatbot.files.images import without_metadata
from chatbot.parts import File, Question, Reasoning, Text, ToolCall, ToolResult
from chatbot.plaintext import one_line
from chatbot.store.files import Files
from chatbot.store.records import Message
from chatbot.tokens import IMAGE_TOKENS, MESSAGE_TOKENS, count_tokens

# Some chat templates refuse two user messages in a row.
_NO_ANSWER = Utterance("assistant", (Text("(No answer was given.)"),))
_DECLINED = "This call was not run: the user was asked, and did not agree."
_NOT_RUN = "This call was not run: it repeats another, or it was dropped."
_BROKE_OFF = "(This turn broke off. These calls had been made, and their results are left out.)"
_GIST = 160  # Characters.


class Form(NamedTuple):
    """What this model may be sent."""

    model: str
    server: str
    as_calls: bool = True  # Otherwise what tools found goes as part of the user's message.
    unanswered: bool = True  # Earlier turns that got no whole answer.
    replies: bool = True  # The inline questions, and what the user replied.


@dataclass(frozen=True)
class Turn:
    number: int
    parent: int | None  # The last message of the turn before.
    head: int
    messages: list[Utterance]
    tokens: int
    images: tuple[File, ...]  # All that the turn holds, shown or not.
    doubtful: bool  # It shows an image, or words that no provider is known to have accepted.


def render(
    stored: Sequence[Message],
    form: Form,
    files: Files,
    shown: Collection[File] = (),
    *,
    running: bool = False,
) -> Turn:
    """Every call is followed by its result, since a provider refuses a thread with an open call for ever."""
    last = stored[-1]
    unanswered = not running and (last.status != "complete" or last.kind not in ("answer", "question"))
    acted = any(message.kind == "result" and message.status != "complete" for message in stored)
    left_out = last.status in ("rejected", "refused") or (unanswered and not form.unanswered and not acted)
    messages = (
        _calls_made(stored, form) if left_out else _joined(_Writer(form, files, shown).utterances(stored))
    )
    if messages and not running and messages[-1].role != "assistant":
        messages.append(_NO_ANSWER)
    images = () if left_out else tuple(file for m in stored for file in m.of(File) if file.is_image)
    doubtful = bool(messages) and ((unanswered and form.unanswered) or bool(shown))
    return Turn(
        stored[0].turn, stored[0].parent, last.id, messages, sum(map(measure, messages)), images, doubtful
    )


def _calls_made(stored: Sequence[Message], form: Form) -> list[Utterance]:
    """What stays of a turn that is left out, so that the model does not make its calls again.

    Without `form.unanswered` it holds only the tools' names, which no server can object to.
    """
    made = [message.result.call for message in stored if message.result and message.status != "cancelled"]
    if not made or all(message.details.model in ("", "builtin") for message in stored):
        return []
    asked, calls = "", [call.name for call in made]
    if form.unanswered:
        asked = one_line(stored[0].content, _GIST)
        calls = [f"{call.name} {one_line(json.dumps(call.args, ensure_ascii=False), _GIST)}" for call in made]
    told = "\n".join([_BROKE_OFF, *calls])
    return [Utterance("user", (Text(asked or "(Left out.)"),)), Utterance("assistant", (Text(told),))]


def words(message: Utterance) -> str:
    return "".join(part.text for part in message.parts if isinstance(part, Text | ToolResult))


def measure(message: Utterance) -> int:
    calls = [[part.id, part.name, part.args] for part in message.parts if isinstance(part, ToolCall)]
    # Reasoning goes back only where a signature or a call needs it.
    thought = [part.text for part in message.parts if isinstance(part, Reasoning) and (calls or part.opaque)]
    text = "".join([words(message), *thought, json.dumps(calls, ensure_ascii=False) if calls else ""])
    return (
        MESSAGE_TOKENS + count_tokens(text) + IMAGE_TOKENS * sum(isinstance(p, File) for p in message.parts)
    )


@dataclass
class _Writer:
    form: Form
    files: Files
    shown: Collection[File]

    def utterances(self, stored: Sequence[Message]) -> Iterator[Utterance]:
        for group in _rounds(stored):
            opening = group[0]
            if opening.kind == "prompt":
                yield self._from_user(opening)
            elif any(message.kind == "result" or _asks_leave(message) for message in group):
                yield from self._exchange(group)
            else:
                if not opening.of(ToolCall) and opening.status != "filtered":
                    parts = self._own_parts(opening)
                    if any(isinstance(part, Text) and part.text.strip() for part in parts):
                        yield Utterance("assistant", tuple(parts))
                for message in group if self.form.replies else ():
                    if message.kind in ("question", "reply"):
                        yield Utterance(
                            "user" if message.kind == "reply" else "assistant", (Text(message.content),)
                        )

    def _from_user(self, message: Message) -> Utterance:
        texts = [message.content]
        for file in message.of(File):
            if not file.is_image:
                texts.append(
                    f"<file name={json.dumps(file.name, ensure_ascii=False)}>\n{self.files.text(file)}\n</file>"
                )
        return Utterance("user", self._with_images("\n\n".join(filter(None, texts)), [message]))

    def _with_images(self, text: str, messages: Sequence[Message]) -> tuple[Text, *tuple[File, ...]]:
        images = [file for message in messages for file in message.of(File) if file.is_image]
        sent = [without_metadata(self.files.read(f)) if f in self.shown else None for f in images]
        hidden = (
            f"(The image {image.name} was attached, but cannot be shown to you.)"
            for image, clean in zip(images, sent, strict=True)
            if not clean
        )
        return Text("\n\n".join(filter(None, [text, *hidden]))), *filter(None, sent)

    def _own_parts(self, answer: Message) -> list[AnswerPart]:
        """The model's message as it wrote it, less what is for another server alone."""
        if answer.kind != "answer":
            return []
        parts = [part for part in answer.parts if isinstance(part, Text | Reasoning | ToolCall)]
        if self._is_ours(answer):
            return parts
        return [
            replace(p, opaque={}) if isinstance(p, ToolCall) else p
            for p in parts
            if not isinstance(p, Reasoning)
        ]

    def _is_ours(self, answer: Message) -> bool:
        return (answer.details.model, answer.details.server) == (self.form.model, self.form.server)

    def _exchange(self, group: Sequence[Message]) -> Iterator[Utterance]:
        """The model's calls as it made them. What became of each, the user's replies included, is in its result."""
        parts = [part for part in self._own_parts(group[0]) if not isinstance(part, ToolCall) or part.id]
        results: dict[str, list[Message]] = {part.id: [] for part in parts if isinstance(part, ToolCall)}
        for message in group:
            if result := message.result:
                if (key := result.call.id or f"result{message.id}") not in results:
                    parts.append(replace(result.call, id=key))
                results.setdefault(key, []).append(message)
        asked = self._asked(group)
        not_run = _DECLINED if any(map(_asks_leave, group)) else _NOT_RUN
        broke_off_at_approval = len(group) > 1 and _asks_leave(group[-2]) and group[-1].kind == "reply"
        if broke_off_at_approval:
            not_run = f"This call was not run. Asked to approve it, the user replied {group[-1].content!r}."
        replies: list[Utterance] = []
        for index, part in enumerate(parts):
            if isinstance(part, ToolCall):
                text = "\n\n".join(
                    [*asked, *([_told(part, message) for message in results[part.id]] or [not_run])]
                )
                told, *images = self._with_images(text, results[part.id])
                # Nine letters or digits, which is what the strictest provider takes.
                new_id = (
                    part.id
                    if self._is_ours(group[0])
                    else f"c{zlib.crc32(f'{group[0].id} {index}'.encode()):08x}"
                )
                parts[index] = call = replace(part, id=new_id, name=part.safe_name, notes={})
                replies.append(Utterance("tool", (ToolResult(call, told.text), *images)))
                asked = []
        if self.form.as_calls:
            yield from (Utterance("assistant", tuple(parts)), *replies)
        else:
            yield from (Utterance("user", (Text(f"<found>\n{words(reply)}\n</found>"),)) for reply in replies)

    def _asked(self, group: Sequence[Message]) -> list[str]:
        pairs = pairwise(group) if self.form.replies else ()
        return [
            f"(The user was asked {question.text!r}, and replied {reply.content!r}.)"
            for asking, reply in pairs
            for question in asking.of(Question)
            if reply.kind == "reply" and not question.once
        ]


def _rounds(stored: Sequence[Message]) -> list[list[Message]]:
    """Each prompt alone, and each answer with the questions, replies and results that follow it."""
    rounds: list[list[Message]] = []
    for message in stored:
        if message.kind == "summary":
            continue
        if message.kind in ("prompt", "answer") or not rounds or rounds[-1][0].kind == "prompt":
            rounds.append([])
        rounds[-1].append(message)
    return rounds


def _asks_leave(message: Message) -> bool:
    return any(question.missing == "approval" for question in message.of(Question))


def _told(made: ToolCall, message: Message) -> str:
    """A result, after a word on any change to the arguments."""
    ran = message.of(ToolResult)[0].call
    change = f"(It ran with {json.dumps(ran.args, ensure_ascii=False)}.)\n" if ran.args != made.args else ""
    return change + message.content


def _joined(messages: Iterator[Utterance]) -> list[Utterance]:
    """Neighbouring messages of the user's as one."""
    joined: list[Utterance] = []
    for message in messages:
        if joined and message.role == joined[-1].role == "user":
            earlier = joined.pop()
            message = Utterance("user", (Text(f"{words(earlier)}\n\n{words(message)}"), *earlier.parts[1:]))
        joined.append(message)
    return joined
