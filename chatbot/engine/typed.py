"""Tools whose arguments are declared in Python."""

import asyncio
import inspect
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel, PydanticUserError, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json

from chatbot.engine.tool import Context, Function, Result, Tool
from chatbot.parts import Json, ToolCall
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.plaintext import one_line

_FUNCTION_SECONDS = 300


class _Terse(GenerateJsonSchema):
    """Every schema is sent with every request, so what tells a model nothing is left out."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Json:
        if schema.get("default", ...) is not None:
            return super().default_schema(schema)
        found = self.generate_inner(schema["schema"])
        others = [each for each in found.get("anyOf", ()) if each != {"type": "null"}]
        return others[0] if len(others) == 1 else found


def function_of(name: str, description: str, args: type[BaseModel]) -> Function:
    schema = args.model_json_schema(schema_generator=_Terse)
    return Function(name, description, {key: value for key, value in schema.items() if key != "title"})


def typed_tool[Args: BaseModel](
    name: str,
    description: str,
    args: type[Args],
    run: Callable[[Args, Context], Awaitable[Result]],
    label: Callable[[Args], Phrase] | None = None,
    **traits: Any,
) -> Tool:
    """A tool that is given its arguments checked, as an instance of `args`. `traits` are `Tool`'s other fields."""

    async def checked(call: ToolCall, context: Context) -> Result:
        return await run(parse(args, call), context)

    labelled = None if label is None else lambda given: label(args.model_validate(given))
    return Tool(function_of(name, description, args), checked, labelled, **traits)


def parse[Args: BaseModel](args: type[Args], call: ToolCall) -> Args:
    try:
        return args.model_validate(call.args)
    except ValidationError as error:
        fields = one_line(", ".join(".".join(map(str, each["loc"])) for each in error.errors()), 200)
        raise Problem(
            f"{call.name} was called with a wrong {fields}.",
            f"{call.name} の引数 {fields} が正しくありません。",
        ) from None


def from_functions(given: Sequence[Tool | Callable[..., Any]]) -> list[Tool]:
    tools: dict[str, Tool] = {}
    for each in given:
        tool = each if isinstance(each, Tool) else _from_function(each)
        if tools.setdefault(tool.name, tool) is not tool:
            raise _unusable(tool.name, "another tool has that name.", "同じ名前のツールがあります。")
    return list(tools.values())


def _from_function(function: Callable[..., Any]) -> Tool:
    """Its name, docstring and annotations describe it. A plain function runs on another thread."""
    described = function.func if isinstance(function, partial) else function
    name = getattr(described, "__name__", type(described).__name__)
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise _unusable(
            name,
            "providers take a name of up to 64 ASCII letters, digits and underscores.",
            "名前は半角の英数字と _ で 64 文字以内にしてください。",
        )

    async def run(args: BaseModel, _: Context) -> Result:
        try:
            value = await asyncio.to_thread(function, **dict(args))
            value = await value if inspect.isawaitable(value) else value
        except (
            Exception,
            SystemExit,
        ) as error:  # Left to reach its task, an exit would stop the host's loop.
            cause = one_line(f"{type(error).__name__}: {error}", 500)
            raise Problem(f"{name} failed: {cause}", f"{name} が失敗しました: {cause}") from error
        data = json.loads(to_json(value, fallback=str, inf_nan_mode="strings"))
        return Result(
            data if isinstance(data, str) else json.dumps(data, ensure_ascii=False), data={"value": data}
        )

    try:
        args = create_model(name, **_fields(function, name))
        return typed_tool(name, inspect.getdoc(described) or "", args, run, timeout=_FUNCTION_SECONDS)
    except (PydanticUserError, NameError, TypeError, ValueError) as error:
        cause = one_line(str(error), 120)
        raise _unusable(
            name,
            f"JSON cannot describe its parameters ({cause}).",
            f"引数を JSON で表せません（{cause}）。",
        ) from error


def _fields(function: Callable[..., Any], name: str) -> dict[str, Any]:
    """What a `partial` has bound is neither shown to the model nor open to it."""
    bound = function.keywords if isinstance(function, partial) else {}
    fields: dict[str, Any] = {}
    for each in inspect.signature(function, eval_str=True).parameters.values():
        if each.name in bound:
            continue
        if each.annotation is each.empty or each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise _unusable(
                name,
                f"its parameter {each.name} needs a name and a type.",
                f"引数 {each.name} に名前と型注釈が必要です。",
            )
        fields[each.name] = (each.annotation, ... if each.default is each.empty else each.default)
    return fields


def _unusable(name: str, en: str, ja: str) -> UsageProblem:
    return UsageProblem(f"{name} cannot be a tool: {en}", f"{name} はツールにできません。{ja}")
