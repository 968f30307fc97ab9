"""Tools whose arguments are declared in Python."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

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


def from_function(function: Callable[..., Any]) -> Tool:
    """Its name, docstring and annotations describe it. A plain function runs on another thread."""
    name, fields = function.__name__, dict[str, Any]()
    for each in inspect.signature(function, eval_str=True).parameters.values():
        if each.annotation is each.empty or each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise UsageProblem(
                f"{name} cannot be a tool: its parameter {each.name} needs a name and a type.",
                f"{name} はツールにできません。引数 {each.name} に名前と型注釈が必要です。",
            )
        fields[each.name] = (each.annotation, ... if each.default is each.empty else each.default)

    async def run(args: BaseModel, _: Context) -> Result:
        try:
            value = await asyncio.to_thread(function, **dict(args))
            value = await value if inspect.isawaitable(value) else value
        except Exception as error:
            cause = one_line(f"{type(error).__name__}: {error}", 500)
            raise Problem(f"{name} failed: {cause}", f"{name} が失敗しました: {cause}") from error
        data = to_jsonable_python(value, fallback=str, inf_nan_mode="strings")
        return Result(
            data if isinstance(data, str) else json.dumps(data, ensure_ascii=False), data={"value": data}
        )

    return typed_tool(
        name, inspect.getdoc(function) or "", create_model(name, **fields), run, timeout=_FUNCTION_SECONDS
    )
