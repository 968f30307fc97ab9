"""Reads the question: the words on the command line, the pipe, and the files that they name."""

import sys
import threading
from argparse import Action, ArgumentParser, Namespace
from typing import Any, Literal

from chatbot.errand import Errand
from chatbot.events import Notice
from chatbot.limits import MESSAGE_BYTES, check_size, too_large
from chatbot.parts import File, Json
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import fold
from chatbot.terminal.output import Output

_COMMANDS: dict[str, Literal["retry", "cancel"]] = {"/retry": "retry", "/cancel": "cancel"}
_PATIENCE_SECONDS = 1
_WAITING = Phrase(
    "Waiting for the end of standard input. If nothing is piped in, add --no-stdin.",
    "標準入力の終わりを待っています。パイプで渡すものがなければ --no-stdin を付けてください。",
)


class Attach(Action):
    """A shell makes many words of `-a *.py`. Those that name files are attached, and the rest join the question."""

    def __call__(self, _: ArgumentParser, args: Namespace, words: Any, option: str | None = None) -> None:
        from chatbot.files.naming import take_names

        names, rest = take_names(words)
        args.attach = [*args.attach, names]
        args.text = [*(getattr(args, "text", None) or ()), *rest]


class Question:
    def __init__(self, args: Namespace, schema: Json | None, output: Output) -> None:
        self._schema, self._output = schema, output
        self._names = [name for group in args.attach for name in group]
        self._globbed = [name for group in args.attach if len(group) > 1 for name in group]
        self._piped_file = b""
        words: list[str] = args.text or []
        if any("@" in word or "＠" in word for word in words):
            self._add_mentioned(words)
        typed = _unless_a_command(" ".join(words), alone=not self._names)
        self.text = "\n\n".join(filter(str.strip, (typed, "" if args.no_stdin else self._read_pipe())))
        check_size(self.text)
        if not self.text and not self.has_files:
            raise UsageProblem(
                'There is nothing to ask. Try: chatbot ask "What day is it?"',
                '質問がありません。例: chatbot ask "今日は何曜日？"',
            )
        self._escaped = typed != " ".join(words)

    @property
    def has_files(self) -> bool:
        return bool(self._names or self._piped_file)

    def errand(self, *, sees: bool = True, room: int | None = None) -> Errand:
        """Reads the files, for a model that `sees` images and has `room` for so many tokens."""
        if self.has_files:
            return Errand("send", self.text, self._read_files(sees, room), self._schema)
        return Errand((not self._escaped and _command(self.text)) or "send", self.text, (), self._schema)

    def _tell(self, remark: Phrase) -> None:
        self._output(Notice(remark.say(self._output.lang)))

    def _add_mentioned(self, words: list[str]) -> None:
        from chatbot.files.naming import mentioned_in_arguments

        names, remarks = mentioned_in_arguments(words)
        self._names += names
        for remark in remarks:
            self._tell(remark)

    def _read_pipe(self) -> str:
        """Gives its text. An image or a document is kept to be attached."""
        if sys.stdin is None or sys.stdin.isatty():
            return ""
        reminder = threading.Timer(_PATIENCE_SECONDS, self._output.remark, [_WAITING.say(self._output.lang)])
        reminder.start()
        try:
            data = sys.stdin.buffer.read(MESSAGE_BYTES + 1)
        finally:
            reminder.cancel()
        if not data.strip():
            return ""
        from chatbot.decoding import decode
        from chatbot.files import kinds, refusals

        if kinds.is_image(data) or kinds.is_packed(data):
            self._piped_file = data + sys.stdin.buffer.read(refusals.MOST_FILE_BYTES)
            refusals.check_size("stdin", len(self._piped_file), refusals.MOST_FILE_BYTES)
            return ""
        if len(data) > MESSAGE_BYTES:
            raise too_large()
        if (decoded := decode(data)) is None:
            raise refusals.refusal(
                "stdin",
                "is binary. Pipe in text, an image, a PDF or an Office file.",
                "はバイナリです。テキスト、画像、PDF、Office ファイルを渡してください。",
            )
        for remark in decoded.remarks("stdin"):
            self._tell(remark)
        return decoded.text.rstrip("\n")

    def _read_files(self, sees: bool, room: int | None) -> tuple[File, ...]:
        from chatbot.files.attachments import Attached, check_fit, from_bytes, gather
        from chatbot.files.summary import summary

        piped = from_bytes(self._piped_file, "stdin", sees=sees) if self._piped_file else Attached()
        check_fit(piped.files, room)
        named = gather(self._names, sees=sees, room=room, globbed=self._globbed, waiting=piped.files)
        receipt = [summary(piped.files, ())] if piped.files else []
        for remark in (*piped.remarks, *receipt, *named.remarks):
            self._tell(remark)
        return (*piped.files, *named.files)


def _command(text: str) -> Literal["retry", "cancel"] | None:
    """Errors and questions advise these two, so they work here too."""
    return _COMMANDS.get(fold(text).strip()) if len(text) < 40 else None


def _unless_a_command(typed: str, *, alone: bool) -> str:
    """The typed words, read as the chat reads them: a command never reaches the model, and `//` escapes one."""
    if not typed.lstrip().startswith(("/", "／")) or (alone and _command(typed)):
        return typed
    from chatbot.terminal import commands, registry

    commands.register_all()
    if found := registry.find_command(typed):
        name = found[0].name
        raise UsageProblem(
            f"/{name} works in the chat (`chatbot -c`). `ask` takes only /retry or /cancel, alone. "
            f"To send it as a message, start with //{name}",
            f"/{name} は会話（`chatbot -c`）の中で使えます。`ask` で使えるのは単独の /retry と /cancel だけです。"
            f"メッセージとして送るには //{name} と入力してください。",
        )
    return registry.unescape(typed)
