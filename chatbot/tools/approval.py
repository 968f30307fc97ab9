"""Asking the user before a call runs. It knows no particular tool."""

import json
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, Protocol

from chatbot.engine.tool import Asker, Calls, Context
from chatbot.parts import Json, Question, ToolCall
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import fold
from chatbot.settings import Settings

Verdict = Literal["yes", "no", "always"]

_WORDS: dict[Verdict, tuple[str, ...]] = {
    "yes": ("yes", "y", "はい", "イエス", "許可", "許可する", "承認"),
    "no": ("no", "n", "いいえ", "ノー", "拒否", "拒否する"),
    "always": ("always", "常に", "つねに", "いつも", "常に許可", "常に許可する", "いつも許可", "常にはい"),
}
_CHOICES = Phrase("yes no always", "はい いいえ 常に")
# Unicode files these under marks, letters and symbols, but they draw nothing, and so can carry a hidden text.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_DECLINED = "The user declined this call, so it did not run. Do not make it again unless they ask."


class Subject(Protocol):
    """The tool whose calls are approved."""

    @property
    def title(self) -> Phrase:
        """Names it in the question."""

    @property
    def own_name(self) -> str:
        """Its name before that was made fit for a model. --allow takes either."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever a call could come to mean something else, which ends every approval."""

    async def refresh(self) -> None:
        """Bring the fingerprint up to date. Raises Problem if the tool cannot be reached."""


class Grants:
    """The tools that are always approved. Each is a file of its own, so two windows cannot lose an update."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def names(self) -> list[str]:
        return sorted(path.name for path in self._folder.glob("*"))

    def covers(self, name: str, fingerprint: str) -> bool:
        try:
            return (self._folder / name).read_bytes() == fingerprint.encode()
        except OSError:
            return False

    def grant(self, name: str, fingerprint: str) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self._folder / name).write_bytes(fingerprint.encode())

    def revoke(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)


class Approval(Asker):
    """A "yes" lives only in the run that read it, so no replay, fork, import or restart can find it."""

    def __init__(self, subject: Subject, grants: Grants) -> None:
        self._subject = subject
        self._grants = grants

    async def check(self, calls: Calls, context: Context) -> Calls | Question:
        return await self.approve(calls[0], context)

    async def approve(
        self, call: ToolCall, context: Context, caution: Phrase | None = None
    ) -> Calls | Question:
        """A call that comes with a `caution` is asked about whatever was allowed beforehand."""
        said_yes = context.scratch.pop((self, call.id), None)

        def approved() -> bool:
            if said_yes == (call.args, self._subject.fingerprint):
                return True
            return not caution and self._standing(call, context)

        if approved():
            try:
                await self._subject.refresh()
            except Problem as problem:
                context.notify(problem.phrase)
                return [replace(call, barred=f"The call did not run. {problem}")]
            if approved():
                return [call]
        if call.name in self._grants.names() and not self._always(call):
            self._grants.revoke(call.name)
            caution = caution or _CHANGED
        return self._question(call, context, caution or (said_yes and _CHANGED))

    async def read(
        self, question: Question, reply: str, context: Context
    ) -> Calls | Literal["new_turn", "cancel"]:
        call, fingerprint = question.calls[0], str(question.notes.get("fingerprint"))
        verdict = read_verdict(reply)
        if verdict is None:
            return "new_turn"
        if verdict == "no":
            return [replace(call, barred=_DECLINED)]
        if not question.text.endswith(self._wording(call)):
            return [call]  # An imported question may show one call and hold another, so it is asked afresh.
        context.scratch[self, call.id] = call.args, fingerprint
        if verdict == "always":
            context.scratch[self] = "always"
            try:
                self._grants.grant(call.name, fingerprint)
            except OSError as error:
                en = f'"Always" could not be saved ({error.strerror}), so it counts for this call only.'
                ja = f"「常に」を保存できなかったため（{error.strerror}）、今回だけ許可します。"
                context.notify(Phrase(en, ja))
        return [call]

    def _always(self, call: ToolCall) -> bool:
        return self._grants.covers(call.name, self._subject.fingerprint)

    def _standing(self, call: ToolCall, context: Context) -> bool:
        allowed = any(is_allowed(name, context.settings) for name in (call.name, self._subject.own_name))
        is_fresh = not context.again or self in context.scratch  # Or an old "always" would repeat a call.
        return allowed or (is_fresh and self._always(call))

    def _wording(self, call: ToolCall) -> Phrase:
        title, shown = self._subject.title, _shown(call.args)
        return Phrase(
            f"Run {title.en} with these arguments?\n{shown}\nyes, no, or always for this tool",
            f"{title.ja} を次の引数で実行しますか？\n{shown}\nはい、いいえ、常に（このツールを今後も許可）",
        )

    def _question(self, call: ToolCall, context: Context, caution: Phrase | None) -> Question:
        text = self._wording(call).say(context.lang)
        return Question(
            "approval",
            f"{caution.say(context.lang)}\n{text}" if caution else text,
            tuple(_CHOICES.say(context.lang).split()),
            (call,),
            {"fingerprint": self._subject.fingerprint},
        )


_CHANGED = Phrase(
    "This tool or its server has changed since you approved it.",
    "許可した後に、このツールまたはサーバーが変更されました。",
)


def read_verdict(reply: str) -> Verdict | None:
    """Only a bare word counts: "yes, but in /tmp" is no approval of the call that was shown."""
    word = fold(reply[:100]).strip().rstrip(".。!") if len(reply) <= 100 else ""
    return next((verdict for verdict, words in _WORDS.items() if word in words), None)


def is_allowed(name: str, settings: Settings) -> bool:
    """Only the command line can allow a tool, because a variable or a file would outlast the run."""
    patterns = settings.get("CHATBOT_ALLOW") if settings.source("CHATBOT_ALLOW") == "option" else None
    return any(fnmatchcase(name, pattern) for pattern in (patterns or "").replace(",", " ").split())


def inert(text: str) -> str:
    """With whatever is invisible, moves the cursor or reorders a line written as an escape."""

    def escape(found: re.Match[str]) -> str:
        visible = found[0].isprintable() and not _BLANK.match(found[0])
        return found[0] if visible else json.dumps(found[0])[1:-1]

    return re.sub(r"[^ -~\u3000]", escape, text)


def _shown(args: Json) -> str:
    line = json.dumps(args, ensure_ascii=False)
    lines = [line] if len(line) <= 76 else json.dumps(args, ensure_ascii=False, indent=2).split("\n")
    return "\n".join(f"    {inert(each)}" for each in lines)
