"""`--schema`: reads a JSON Schema, and holds an answer to it."""

import json
import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend, validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from chatbot.cli.asking.code import code_blocks
from chatbot.decoding import decode
from chatbot.parts import Json
from chatbot.phrases import Problem, UsageProblem
from chatbot.plaintext import one_line, printable
from chatbot.settings import user_path

_MOST_BYTES = 1_000_000


class Schema:
    def __init__(self, given: str) -> None:
        """`given` is the schema itself, or the path of a file or pipe that holds it."""
        inline = given.lstrip("\ufeff \t\r\n")
        try:
            self.json: Json = _parse(inline if inline.startswith(("{", "[")) else _read(given))
            if not isinstance(self.json, dict) or not isinstance(self.json.get("$schema", ""), str):
                raise SchemaError('expected an object, such as {"type": "object"}')
            kind = validator_for(self.json, default=Draft202012Validator)
            kind.check_schema(self.json)
            root = Resource.from_contents(self.json, default_specification=DRAFT202012)
            _follow_references(root, Registry().resolver_with_root(root))
        except (ValueError, RecursionError) as error:
            raise UsageProblem(
                f"The schema is not JSON ({error}). Check its quotes and commas.",
                f"スキーマが JSON ではありません（{error}）。引用符とカンマを確認してください。",
            ) from None
        except SchemaError as error:
            cause = f"{error.json_path}: {one_line(error.message, 200)}"
            raise UsageProblem(
                f"That is not a valid JSON Schema. Correct it at {cause}",
                f"JSON Schema として正しくありません。次の箇所を直してください: {cause}",
            ) from None
        except Unresolvable as error:
            reference = one_line(str(error.ref), 100)
            raise UsageProblem(
                f"The schema refers to {reference}, which it does not hold. Put that under $defs.",
                f"スキーマの参照先 {reference} が見つかりません。$defs の中に定義してください。",
            ) from None
        kind = extend(kind, {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]
        # With a registry of its own, it fetches no URL that a schema names.
        self._validator = kind(self.json, registry=Registry(), format_checker=kind.FORMAT_CHECKER)

    def valid_json(self, answer: str) -> str:
        """One line of JSON. A model without structured output may have put it in a code block."""
        blocks = [] if answer.lstrip().startswith(("{", "[", '"')) else code_blocks(answer)
        text = blocks[0] if len(blocks) == 1 else answer
        try:
            value = _parse(text)
            error, line = best_match(self._validator.iter_errors(value)), _as_written(text)
        except ValueError, RecursionError:
            start = one_line(answer, 100)
            raise Problem(
                f"The answer is not JSON: “{start}”. Ask again, or choose another model with -m.",
                f"回答が JSON ではありません:「{start}」。もう一度質問するか、-m で別のモデルを選んでください。",
            ) from None
        if error:
            cause = one_line(f"{error.json_path}: {error.message}", 200)
            raise Problem(
                f"The answer does not fit the schema ({cause}). Ask again, or choose another model with -m.",
                f"回答がスキーマに合いません（{cause}）。もう一度質問するか、-m で別のモデルを選んでください。",
            )
        return line


def _as_written(text: str) -> str:
    """With each number's own digits, which a float would round, and with escapes for what printing would drop."""

    def written(value: Any) -> str:
        match value:
            case dict():
                return f"{{{', '.join(f'{written(key)}: {written(each)}' for key, each in value.items())}}}"
            case list():
                return f"[{', '.join(map(written, value))}]"
            case Decimal():
                return str(value)
        readable = json.dumps(value, ensure_ascii=False)
        return readable if printable(readable) == readable else json.dumps(value)

    return written(json.loads(text, parse_float=Decimal))


def _read(name: str) -> str:
    try:
        with user_path(name).open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        name = one_line(name, 100)
        raise UsageProblem(
            f"Cannot read the schema {name}: {error.strerror}. Give a file, or JSON that starts with {{.",
            f"スキーマ {name} を読めません（{error.strerror}）。ファイルか、{{ で始まる JSON を指定してください。",
        ) from None
    if len(data) > _MOST_BYTES:
        raise UsageProblem(
            "The schema is over the limit of 1 MB. Use a part of it.",
            "スキーマが上限の 1 MB を超えています。必要な部分だけにしてください。",
        )
    return decoded.text if (decoded := decode(data)) else ""


def _parse(text: str) -> Any:
    """Python alone would accept NaN and Infinity, and print them again."""

    def finite(digits: str) -> float:
        if not math.isfinite(number := float(digits)):
            raise ValueError(digits)
        return number

    return json.loads(text, parse_float=finite, parse_constant=finite)


def _multiple_of(validator: Any, step: float, value: Any, _: Json) -> Iterator[ValidationError]:
    """In decimal, as JSON writes it. The library divides floats, so that 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value} is not a multiple of {step}")


def _follow_references(resource: Resource[Any], resolver: Any) -> None:
    """So that a dangling one is found before the model is paid for."""
    for keyword in ("$ref", "$dynamicRef"):
        if isinstance(resource.contents, dict) and isinstance(resource.contents.get(keyword), str):
            resolver.lookup(resource.contents[keyword])
    for inner in resource.subresources():
        _follow_references(inner, resolver.in_subresource(inner))
