"""One tool of one server: approved, called once, and free to ask the user questions of its own."""

import asyncio
import json
from dataclasses import asdict, replace
from typing import Literal

from chatbot.engine.tool import Asker, Calls, Context, Function, Result, Tool
from chatbot.parts import Json, Question, ToolCall
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.tokens import count_tokens
from chatbot.tools.approval import Approval, Grants, inert, read_verdict
from chatbot.tools.mcp.catalog import model_schema
from chatbot.tools.mcp.entry import digest
from chatbot.tools.mcp.exchange import Exchange, Inquiry
from chatbot.tools.mcp.failures import InDoubt, blame
from chatbot.tools.mcp.form import Form
from chatbot.tools.mcp.results import to_result
from chatbot.tools.mcp.server import Server

_READING_SECONDS = (
    0.5  # A script has left by then. A person is still reading, so the server can start meanwhile.
)
_A_DAY = 86_400  # The call keeps its own time, which stops while the user signs in.
_UNKNOWN = Phrase(
    "The outcome of the call is unknown: it may or may not have taken effect.",
    "呼び出しの結果は不明です（実行された可能性もあります）。",
)
_AGAIN = Phrase(
    "The call that asked you has ended, and may have done part of its work. To use your answers, it must start over.",
    "質問した呼び出しはすでに終了しており、途中まで実行された可能性があります。回答を使うには最初から実行し直します。",
)


class McpTool(Asker):
    """A call's `notes` hold the server's open question as "form" and "ticket", and earlier ones as "answers"."""

    def __init__(self, name: str, server: Server, definition: Json, grants: Grants) -> None:
        self.name = name
        self.server = server
        self._definition = definition
        self._approval = Approval(self, grants)

    @property
    def function(self) -> Function:
        lost = "" if self.own_name.isascii() else f"({self.server.name}: {self._definition['name']}) "
        description = (lost + self._definition["description"]).strip()
        return Function(self.name, description, model_schema(self._definition["inputSchema"]))

    @property
    def own_name(self) -> str:
        return f"{self.server.name}__{self._definition['name']}"

    @property
    def tokens(self) -> int:
        return count_tokens(json.dumps(self.function, ensure_ascii=False))

    @property
    def title(self) -> Phrase:
        tool, server = inert(self._definition["name"]), inert(self.server.name)
        return Phrase(f"{tool} on the MCP server {server}", f"MCP サーバー {server} の {tool}")

    @property
    def fingerprint(self) -> str:
        return digest(self.server.entry.fingerprint, self._definition)

    def offer(self) -> Tool:
        return Tool(self.function, self._run, self._label, _A_DAY, asker=self, group=self.server.name)

    async def refresh(self) -> None:
        wanted = self._definition["name"]
        found = next((each for each in (await self.server.refresh()).tools if each["name"] == wanted), None)
        if found is None:
            wanted = one_line(wanted, 130)
            raise blame(
                self.server.name, Problem(f"It no longer offers {wanted}.", f"{wanted} はもうありません。")
            )
        self._definition = found

    async def check(self, calls: Calls, context: Context) -> Calls | Question:
        call = calls[0]
        form = _form(call)
        if form and not form.action:
            return self._question(call, form, context)
        if form and (exchange := self.server.exchanges.waiting(call.notes.get("ticket"))):
            context.scratch[self, call.id] = exchange
            return calls
        if form and form.action == "decline":
            return [replace(call, barred=f"The user declined the server's question. {_UNKNOWN.en}")]
        self.server.exchanges.abandon(context.thread.id)
        self.server.tell = self.server.tell and context.notify
        # Since the 2026 revision, a server that asks expects the call again, and has done nothing meanwhile.
        harmless = not form or (self.server.asks_before_acting and not call.notes.get("answers"))
        verdict = await self._approval.approve(call, context, None if harmless else _AGAIN)
        if isinstance(verdict, Question) and not self.server.running:
            self.server.refresh_soon(_READING_SECONDS)
        return verdict

    async def read(
        self, question: Question, reply: str, context: Context
    ) -> Calls | Literal["new_turn", "cancel"]:
        call = question.calls[0]
        if question.missing == "approval":
            return await self._approval.read(question, reply, context)
        form = _form(call)
        return [replace(call, notes=call.notes | {"form": asdict(form.fill(reply))})] if form else "new_turn"

    def is_reply(self, text: str, settings: Settings) -> bool:
        return read_verdict(text) is not None

    async def _run(self, call: ToolCall, context: Context) -> Result | Question:
        form = _form(call)
        answers = call.notes.get("answers", {}) | ({digest(form.request): form.response} if form else {})
        exchange: Exchange | None = context.scratch.pop((self, call.id), None)
        if form and exchange:
            exchange.answer(form.response)
            unused = {}
        else:
            exchange = self.server.call(self._definition["name"], call.args, context.thread.id)
            unused = dict(answers)
        while isinstance(step := await self._advance(exchange, context), Inquiry):
            if (known := unused.pop(digest(step.request), None)) is None:
                form = Form(step.request)
                notes = {"form": asdict(form), "ticket": step.ticket, "answers": answers}
                return self._question(replace(call, notes=notes), form, context)
            exchange.answer(known)
        result = await to_result(step, call, context)
        if error := result.data.get("error"):  # The model may not pass it on, or may claim success.
            context.notify(Phrase(f"The tool reported an error: {error}", f"ツールのエラー: {error}"))
        return result

    async def _advance(self, exchange: Exchange, context: Context) -> Inquiry | Json:
        seconds = self.server.entry.timeout
        try:
            return await exchange.advance(seconds)
        except asyncio.CancelledError:
            context.notify(_UNKNOWN)
            raise
        except TimeoutError:
            problem = Problem(
                f'It did not finish in {seconds:g} seconds. If it needs longer, set "timeout" in mcp.json. {_UNKNOWN.en}',
                f"{seconds:g} 秒以内に終わりませんでした。mcp.json の timeout で延ばせます。{_UNKNOWN.ja}",
            )
        except InDoubt as doubt:
            problem = Problem(f"{doubt.phrase.en}\n{_UNKNOWN.en}", f"{doubt.phrase.ja}\n{_UNKNOWN.ja}")
        except Problem as refused:
            problem = refused
        raise blame(self.server.name, problem)

    def _question(self, call: ToolCall, form: Form, context: Context) -> Question:
        return Question("input", *form.wording(inert(self.server.name), context.lang), calls=(call,))

    def _label(self, args: Json) -> Phrase:
        shown = " ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in args.items())
        line = one_line(inert(f"{self.server.name}: {self._definition['name']} {shown[:200]}"), 78)
        return Phrase(line, line)


def _form(call: ToolCall) -> Form | None:
    return Form(**call.notes["form"]) if "form" in call.notes else None
