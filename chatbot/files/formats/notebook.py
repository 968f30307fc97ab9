"""Jupyter notebooks: each cell, with the text of its output. Pictures are only named."""

import json
import re
from collections.abc import Iterator
from typing import Any

from chatbot.files.document import Document, Section
from chatbot.plaintext import storable

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def read(source: str) -> Document:
    notebook = json.loads(source)
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    sections = (
        Section(storable("\n".join(_cell(cell, language)).strip()), f"cell {number}")
        for number, cell in enumerate(notebook["cells"], 1)
    )
    return Document(tuple(section for section in sections if section.text), labelled=True)


def _cell(cell: dict[str, Any], language: str) -> Iterator[str]:
    source = "".join(cell["source"])  # The format allows a string or a list of lines.
    yield f"```{language}\n{source}\n```" if source and cell["cell_type"] == "code" else source
    for output in cell.get("outputs", ()):
        yield f"Output:\n{_COLOURS.sub('', _output(output)).rstrip()}"


def _output(output: dict[str, Any]) -> str:
    if output["output_type"] == "error":
        return "\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}"
    forms = output.get("data", {})
    if any(form.startswith("image/") for form in forms):
        return "(an image)"
    return "".join(output.get("text") or forms.get("text/markdown") or forms.get("text/plain", ""))
