"""Who answers: the interpreter alone, or a model with the interpreter behind it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from chatbot.engine.models.model import Model, ModelFault
from chatbot.engine.outcome import TooLong, Unanswered
from chatbot.engine.prompt.builder import Ask, PromptBuilder
from chatbot.engine.request import Completion
from chatbot.engine.run import Run, Stream
from chatbot.engine.tool import Calls, Function, Interpreter
from chatbot.parts import File, Reasoning, Text, ToolCall
from chatbot.phrases import Phrase
from chatbot.store.records import Details

_BUILTIN = Details(model="builtin")
_LEAST_FOR_TOOLS = 1_500  # Tokens. Below this, describing the tools would leave no room for the thread.
_LEFT_OUT = Phrase(
    "That was too much for the model, so older turns are left out of this answer.",
    "モデルに収まらなかったため、古いターンを省いて回答します。",
)


class Plain:
    """The interpreter, which needs no model."""

    routes = False
    window = 8_000

    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter = interpreter

    def is_plain(self, run: Run) -> bool:
        return True

    async def answer(self, run: Run, stream: Stream, may_call: bool) -> tuple[Completion, Details]:
        if run.head.kind == "prompt" and (calls := self.unprompted(run) or self._calls(run)):
            return Completion(tuple(calls)), _BUILTIN
        words = Text(self.interpreter.words(run))
        stream.details = _BUILTIN
        stream.add(words)
        return Completion((words,)), _BUILTIN

    async def choose(self, run: Run, instructions: str, extra: Sequence[Function]) -> tuple[Calls, Details]:
        return self._calls(run), _BUILTIN

    async def consult(self, run: Run, instructions: str, functions: Sequence[Function]) -> None:
        return None

    def unprompted(self, run: Run) -> Calls:
        """The calls that are made with the question itself, unless it is plainly one for another tool."""
        tools = [tool for tool in run.tools.values() if tool.unprompted]
        if tools and self.interpreter.is_sure(run) and self.interpreter.calls(run, run.tools):
            return []
        return [ToolCall(t.name, t.name, t.unprompted(run.head.content)) for t in tools if t.unprompted]

    def _calls(self, run: Run) -> Calls:
        _refuse_images(run, "builtin")
        return self.interpreter.calls(run, run.tools)


class _NoTools(Exception):
    """The model turned out to refuse tools, so the choice of who answers is made again."""


class Modelled:
    """A model, and what this process has learned about it."""

    def __init__(self, model: Model, plain: Plain) -> None:
        self.model = model
        self._plain = plain
        self._prompts = PromptBuilder(model)
        self._takes_tools = True
        self._shrunk: dict[str, int] = {}  # Budgets by thread, once the server has reported an overflow.
        self._who = Details(model.choice.spec, model.choice.url)

    @property
    def routes(self) -> bool:
        return self._takes_tools and self.model.budget >= _LEAST_FOR_TOOLS

    @property
    def window(self) -> int:
        return self.model.budget

    def is_plain(self, run: Run) -> bool:
        """The guard lets no model word an answer, and one without tools could only invent what they know."""
        if run.guarded or self.routes or self._plain.unprompted(run):
            return run.guarded
        return bool(self._plain.interpreter.calls(run, run.tools))

    async def answer(self, run: Run, stream: Stream, may_call: bool) -> tuple[Completion, Details]:
        while not self.is_plain(run):
            if not self.routes and run.head.kind == "prompt" and (calls := self._plain.unprompted(run)):
                return Completion(tuple(calls)), _BUILTIN
            tools = [t for t in run.tools.values() if self.routes or (t.recalls and self._takes_tools)]
            stream.details = self._who
            with suppress(_NoTools):
                return await self._request(run, Ask(tools=tools, may_call=may_call), stream.add)
        return await self._plain.answer(run, stream, may_call)

    async def choose(self, run: Run, instructions: str, extra: Sequence[Function]) -> tuple[Calls, Details]:
        if self.routes:
            with suppress(_NoTools):
                completion, details = await self._request(
                    run, Ask(instructions, [*run.tools.values()], extra)
                )
                return completion.calls, details
        return await self._plain.choose(run, instructions, extra)

    async def consult(self, run: Run, instructions: str, functions: Sequence[Function]) -> Calls | None:
        try:
            return (
                (await self._request(run, Ask(instructions, extra=functions)))[0].calls
                if self.routes
                else None
            )
        except ModelFault as fault:
            run.notify(fault.phrase)  # The wait goes on: a plainer reply needs no model.
        except _NoTools:
            pass
        return None

    async def _request(
        self, run: Run, ask: Ask, on_piece: Callable[[Text | Reasoning], None] = lambda _: None
    ) -> tuple[Completion, Details]:
        """Asks within the model's limits, and with less of the history if the server refuses it."""
        if not self.model.takes_images:
            _refuse_images(run, self._who.model)
        ask = replace(ask, as_calls=self._takes_tools)
        budget = usual = self._shrunk.get(run.thread.id, self.model.budget)
        prompt = await self._prompts.build(run, ask, budget)

        def heard(piece: Text | Reasoning) -> None:
            on_piece(piece)
            run.on_answer(None)

        while True:
            try:
                completion = await self.model.complete(prompt.request, run.notify, heard)
                break
            except ModelFault as fault:
                if fault.kind == "no_tools" and prompt.request.functions:
                    self._give_up_tools(run)
                    raise _NoTools from fault
                if fault.kind not in ("overflow", "rejected", "filtered") or fault.status == "cut":
                    raise
                if prompt.doubtful:  # The cause may lie in an earlier turn, which must not block the thread.
                    ask = replace(ask, wary=True)
                elif fault.kind != "overflow":
                    raise
                elif prompt.history:
                    budget = prompt.tokens - (prompt.history + 1) // 2
                else:
                    raise TooLong(
                        f"The model refused this message as too long, at about {prompt.tokens:,} tokens. Shorten it.",
                        f"メッセージが長すぎるとモデルに断られました（約 {prompt.tokens:,} トークン）。短くしてください。",
                    ) from fault
            # Nothing is summarised until a request succeeds: this message may be the one that cannot fit.
            prompt = await self._prompts.build(run, ask, budget, may_summarise=False)
        run.on_answer(completion.usage)
        if budget < usual:
            self._shrunk[run.thread.id] = budget
            run.notify(_LEFT_OUT)
        context = (prompt.tokens, max(budget, prompt.tokens))
        return completion, replace(self._who, usage=completion.usage, context=context)

    def _give_up_tools(self, run: Run) -> None:
        if self._takes_tools:
            self._takes_tools = False
            name = self._who.model
            run.notify(
                Phrase(
                    f"{name} does not support tools, so the built-in interpreter answers the questions that it can.",
                    f"{name} はツールに対応していないため、内蔵インタープリターに分かる質問にはそちらが答えます。",
                )
            )


def _refuse_images(run: Run, model: str) -> None:
    if any(file.is_image for file in run.turn()[0].of(File)):
        phrase = Phrase(
            f"{model} cannot read images. Your question is kept: choose another model with /model, then /retry.",
            f"{model} は画像を読めません。質問は保存されています。/model で別のモデルを選び、/retry してください。",
        )
        raise Unanswered(phrase, "rejected")
