"""A server's own question, asked one field at a time. Its state is plain JSON, kept with the waiting call."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from chatbot.parts import Json
from chatbot.phrases import Lang, Phrase
from chatbot.plaintext import fold, one_line
from chatbot.tools.approval import inert, read_verdict

_YES_NO = Phrase("yes no", "はい いいえ")
_SHAPES = {"date": "YYYY-MM-DD", "date-time": "YYYY-MM-DDTHH:MM:SS+HH:MM"}
_SKIP = ("skip", "スキップ")


@dataclass(frozen=True)
class Form:
    request: Json  # As the server sent it.
    values: Json = field(default_factory=dict)  # None for a field that was skipped.
    action: str = ""  # "accept" or "decline", once it is finished.
    complaint: str = ""  # What was wrong with the last reply.

    @property
    def response(self) -> Json:
        content = {name: value for name, value in self.values.items() if value is not None}
        filled = self.action == "accept" and "url" not in self.request
        return {"action": self.action, **({"content": content} if filled else {})}

    def wording(self, server: str, lang: Lang) -> tuple[str, tuple[str, ...]]:
        """The text and the choices of the next question."""
        asks = Phrase(f"The MCP server {server} asks:", f"MCP サーバー {server} からの質問:").say(lang)
        said = [*str(self.request.get("message", "")).splitlines(), *filter(None, [self.request.get("url")])]
        lines = [asks, *(f"  > {inert(line)}" for line in said)]
        if self.complaint:
            lines.append(
                Phrase("That does not fit: ", "その値は使えません: ").say(lang) + inert(self.complaint)
            )
        name = self._next
        if name is None:
            last = Phrase("yes to go on, or no", "続けるなら「はい」、断るなら「いいえ」")
            if "url" in self.request:
                last = Phrase(
                    "If you trust that address, open it, then answer yes. Or no.",
                    "信頼できるアドレスなら開いてから「はい」、断るなら「いいえ」",
                )
            return "\n".join([*lines, last.say(lang)]), tuple(_YES_NO.say(lang).split())
        schema = self._fields[name]
        boolean = schema.get("type") == "boolean"
        choices = (
            _YES_NO.say(lang).split() if boolean else [inert(each) for each in _options(schema).values()]
        )
        kind = str(schema.get("format") or schema.get("type", ""))
        hints = [" / ".join(choices) or _SHAPES.get(kind, kind)]
        if "default" in schema:
            default = json.dumps(schema["default"], ensure_ascii=False)
            hints.append(Phrase(f"skip for {default}", f"「スキップ」で {default}").say(lang))
        elif self._optional(name):
            hints.append(Phrase("or skip", "「スキップ」も可").say(lang))
        if not boolean:
            hints.append(Phrase("no declines", "断るなら「いいえ」").say(lang))
        about = ": ".join(
            str(each) for each in (schema.get("title") or name, schema.get("description")) if each
        )
        return "\n".join([*lines, inert(f"{about} ({'; '.join(filter(None, hints))})")]), tuple(choices)

    def fill(self, reply: str) -> Form:
        name, verdict = self._next, read_verdict(reply)
        if name is None:
            return replace(self, action="accept" if verdict == "yes" else "decline")
        schema = self._fields[name]
        if fold(reply).strip() in _SKIP and self._optional(name):
            return self._with(name, schema.get("default"))
        value = _value(reply.strip(), schema)
        if verdict == "no" and value is not False and value not in list(_options(schema)):
            return replace(self, action="decline")
        complaint = _complaint(value, schema)
        return replace(self, complaint=complaint) if complaint else self._with(name, value)

    def _with(self, name: str, value: Any) -> Form:
        form = replace(self, values=self.values | {name: value}, complaint="")
        return form if form._next is not None else replace(form, action="accept")

    @property
    def _fields(self) -> dict[str, Json]:
        properties = self.request.get("requestedSchema", {}).get("properties")
        pairs = properties.items() if isinstance(properties, dict) else ()
        return {name: schema for name, schema in pairs if isinstance(schema, dict)}

    @property
    def _next(self) -> str | None:
        return next((name for name in self._fields if name not in self.values), None)

    def _optional(self, name: str) -> bool:
        return "default" in self._fields[name] or name not in (
            self.request["requestedSchema"].get("required") or ()
        )


def _options(schema: Json) -> dict[Any, str]:
    """Each value that may be chosen, with its title."""
    schema = schema.get("items") or schema
    if titled := schema.get("oneOf") or schema.get("anyOf"):
        return {each["const"]: str(each.get("title", each["const"])) for each in titled if "const" in each}
    values = schema.get("enum", [])
    return dict(zip(values, map(str, schema.get("enumNames") or values), strict=False))


def _value(text: str, schema: Json) -> Any:
    kind = schema.get("type")
    if kind == "array":
        return [
            _value(each.strip(), schema.get("items", {}))
            for each in re.split("[,、，]", text)
            if each.strip()
        ]
    if kind == "boolean":
        return {"yes": True, "true": True, "no": False, "false": False}.get(
            read_verdict(text) or fold(text), text
        )
    if kind in ("integer", "number"):
        for convert in (int, float):
            with suppress(ValueError, OverflowError):
                if math.isfinite(number := convert(re.sub(r"(?<=\d),(?=\d{3}\b)", "", fold(text)))):
                    return number
    options = _options(schema)
    chosen = (value for value, title in options.items() if fold(text) in (fold(str(value)), fold(title)))
    return text if text in options else next(chosen, text)


def _complaint(value: Any, schema: Json) -> str:
    from jsonschema import Draft7Validator
    from referencing import Registry

    validator = Draft7Validator(schema, registry=Registry(), format_checker=Draft7Validator.FORMAT_CHECKER)
    return next((one_line(error.message, 200) for error in validator.iter_errors(value)), "")
