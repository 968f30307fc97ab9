"""A server's prompts: ready-made messages that the user fills in and sends."""

import re
from dataclasses import dataclass

from chatbot.parts import Json
from chatbot.phrases import UsageProblem
from chatbot.plaintext import fold, one_line
from chatbot.tools.mcp.results import Content, read_content
from chatbot.tools.mcp.server import Server

_ASSIGNMENT = re.compile(r"(?:^|(?<=\s))([\w.-]+)[=＝]")


@dataclass(frozen=True)
class Prompt:
    server: Server
    definition: Json

    @property
    def name(self) -> str:
        """SERVER:PROMPT, as one word that can be typed."""
        return ":".join(
            re.sub(r"[^\w.-]+", "_", each) for each in (self.server.name, self.definition["name"])
        )

    @property
    def summary(self) -> str:
        return one_line(self.definition.get("description") or self.definition.get("title") or "", 70)

    @property
    def usage(self) -> str:
        names = {one_line(name, 40): required for name, required in self._arguments.items()}
        words = (f"{name}=…" if required else f"[{name}=…]" for name, required in names.items())
        return " ".join([f"/{self.name}", *words])

    async def fetch(self, typed: str) -> Content:
        """The message that it stands for. In a prompt that is a dialogue, each speaker is named."""
        values = self._values(typed)
        reply = await self.server.request(lambda to: to.get_prompt(self.definition["name"], values))
        messages, blocks = reply["messages"], []
        for message in messages:
            if any(each["role"] != "user" for each in messages):
                blocks.append({"text": f"[{message['role']}]"})
            blocks.append(message["content"])
        return await read_content(self.name, blocks)

    @property
    def _arguments(self) -> dict[str, bool]:
        """Whether each is required."""
        return {each["name"]: bool(each.get("required")) for each in self.definition.get("arguments", [])}

    def _values(self, typed: str) -> dict[str, str]:
        """A value runs up to the next NAME=, so none needs quotes. Words before the first fill a free argument."""
        names = {fold(name): name for name in self._arguments}
        marks = [found for found in _ASSIGNMENT.finditer(typed) if fold(found[1]) in names]
        ends = [*(mark.start() for mark in marks), len(typed)]
        values = {
            names[fold(mark[1])]: _unquoted(typed[mark.end() : end])
            for mark, end in zip(marks, ends[1:], strict=True)
        }
        free = [name for name in self._arguments if name not in values]
        if (words := _unquoted(typed[: ends[0]])) and free:
            values[max(free, key=self._arguments.__getitem__)] = words
        missing = any(required and name not in values for name, required in self._arguments.items())
        if missing or (words and not free):
            raise UsageProblem(f"Usage: {self.usage}", f"使い方: {self.usage}")
        return {name: values[name] for name in self._arguments if name in values}


def _unquoted(value: str) -> str:
    quoted = re.fullmatch(r"""\s*(["'])((?:(?!\1).)*)\1\s*""", value, re.DOTALL)
    return quoted[2] if quoted else value.strip()
