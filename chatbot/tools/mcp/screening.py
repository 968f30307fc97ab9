"""Leaves out each tool whose definition is broken, since one would fail the whole list, or every request."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from jsonschema import Draft7Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from chatbot.parts import Json
from chatbot.plaintext import one_line


def screen(listed: list[Any]) -> tuple[list[Json], dict[str, str]]:
    """The usable tools, with only the fields that are used, and the fault of each other one."""
    usable: dict[str, Json] = {}
    faults = {}
    for tool in listed:
        if not isinstance(tool, dict) or not isinstance(name := tool.get("name"), str) or not name:
            faults["?"] = "a tool has no name"
        elif fault := _fault(json.dumps(schema := tool.get("inputSchema"))):
            faults[name] = one_line(fault, 160)
        elif isinstance(how := tool.get("execution"), dict) and how.get("taskSupport") == "required":
            faults[name] = "it runs only as a background task, which this client does not support"
        else:
            hints = tool["annotations"] if isinstance(tool.get("annotations"), dict) else {}
            usable[name] = {
                "name": name,
                "description": str(tool.get("description") or tool.get("title") or ""),
                "inputSchema": {"type": "object"} | schema,  # type: ignore[operator]
                "annotations": {
                    key: value
                    for key, value in hints.items()
                    if key.endswith("Hint") and isinstance(value, bool)
                },
            }
    return list(usable.values()), faults


@lru_cache(maxsize=4096)  # Tools are listed again before every call.
def _fault(text: str) -> str | None:
    schema = json.loads(text)
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return "its input schema does not describe an object"
    try:
        validator_for(schema, Draft7Validator).check_schema(schema)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))  # It fetches nothing.
        for reference in _references(schema):
            resolver.lookup(reference)
    except SchemaError as error:
        return f"{error.json_path}: {error.message}"
    except Unresolvable as error:
        return f"$ref {error.ref} is not in its schema"
    except RecursionError, TypeError, AttributeError, ValueError:
        return "its input schema cannot be read"
    return None


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and isinstance(node.get("$ref"), str):
        yield node["$ref"]
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _references(child)
