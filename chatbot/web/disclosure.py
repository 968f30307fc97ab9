"""What a caller is told. The owner gets causes without keys or paths; a visitor gets no cause at all."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from chatbot.events import Done, Error, Event, Notice, Reasoning, ToolResult
from chatbot.parts import Json
from chatbot.phrases import Lang, Phrase
from chatbot.redaction import redact
from chatbot.settings import Settings

_OWNERS_FIELDS = ("model", "reasoning", "citations")
_GENERIC = Phrase(
    "Sorry, that could not be answered. Please try again in a moment.",
    "すみません、うまく答えられませんでした。しばらくしてからもう一度お試しください。",
)
# The folders of an absolute path: neither a URL nor a command such as /retry.
_FOLDERS = re.compile(r"(?<![A-Za-z0-9:/.\]])(?:[A-Za-z]:)?[/\\]+(?:[^\s/\\、。（）]+[/\\]+)+")


@dataclass(frozen=True)
class Disclosure:
    settings: Settings
    public: bool
    lang: Lang

    def cause(self, text: str) -> str:
        if self.public:
            return _GENERIC.say(self.lang)
        text = redact(text, self.settings)
        # By name first, since a path with a space in it has no visible end.
        for path in (Path(self.settings.db), self.settings.env_file.absolute(), self.settings.home):
            text = text.replace(str(path), path.name) if path.name else text
        return _FOLDERS.sub("", text)

    def event(self, event: Event) -> Event | None:
        match event:
            case Notice() | Reasoning() if self.public:  # Notices name models and servers.
                return None
            case Done() if self.public:
                return Done(event.thread, event.status)
            case Notice() | Error():
                return replace(event, text=self.cause(event.text))
            case ToolResult():
                return replace(event, data=self._data(event.data))
        return event

    def entry(self, entry: Json) -> Json:
        if self.public:
            entry = {name: value for name, value in entry.items() if name not in _OWNERS_FIELDS}
        if "cause" in entry:
            return entry | {
                "cause": {lang: replace(self, lang=lang).cause(text) for lang, text in entry["cause"].items()}
            }
        if "error" not in entry.get("data", {}):
            return entry
        return entry | {"content": self.cause(entry["content"]), "data": self._data(entry["data"])}

    def _data(self, data: Json) -> Json:
        return {"error": self.cause(data["error"])} if "error" in data else data
