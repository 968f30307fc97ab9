"""Word. The XML is walked here, because python-docx's own text omits furigana's words and tracked insertions."""

import io
from collections import Counter
from collections.abc import Iterator
from typing import Any

from docx.opc.package import OpcPackage
from docx.oxml.parser import parse_xml

from chatbot.files.document import Document
from chatbot.files.formats.layout import table, under_headings
from chatbot.files.formats.numerals import numeral
from chatbot.files.formats.symbols import symbol

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Readings above words, text that was deleted or moved away, the second copy of a text box, and settings.
_UNSEEN = {"rt", "del", "moveFrom", "Fallback", "pPr", "rPr"}
_STYLES_DEEP = 12
_OFF = ("0", "false", "off")
_MARKS = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_EQUATIONS = {"den": "/({})", "num": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}


def read(data: bytes) -> Document:
    main = OpcPackage.open(io.BytesIO(data)).main_document_part
    parts: dict[str, list[Any]] = {}
    for link in main.rels.values():
        kind = link.reltype.rpartition("/")[2]
        if kind in ("styles", "numbering", "header", "footer", "footnotes", "endnotes", "comments"):
            parts.setdefault(kind, []).append(parse_xml(link.target_part.blob))
    writer = _Writer(parts.get("styles", []), parts.get("numbering", []))

    def margins(kind: str) -> list[str]:
        return list(dict.fromkeys(writer.text(part) for part in parts.get(kind, [])))

    notes = [
        f"[{_tag(note)} {_attribute(note, 'id')}] {text}"
        for kind in ("footnotes", "endnotes", "comments")
        for part in parts.get(kind, [])
        for note in part
        if (text := writer.text(note).strip())
    ]
    blocks = [*margins("header"), *writer.blocks(parse_xml(main.blob)), *notes, *margins("footer")]
    return Document(under_headings("\n\n".join(filter(None, blocks))))


class _Writer:
    def __init__(self, styles: list[Any], numbering: list[Any]) -> None:
        self._styles = {_attribute(each, "styleId"): each for part in styles for each in part}
        lists = {
            _attribute(each, "abstractNumId"): each
            for part in numbering
            for each in part.findall("{*}abstractNum")
        }
        self._levels = {
            (_attribute(each, "numId"), _attribute(level, "ilvl")): level
            for part in numbering
            for each in part.findall("{*}num")
            for level in lists.get(_value(each, "abstractNumId"), ())
        }
        self._restarts = {
            (_attribute(each, "numId"), _attribute(level, "ilvl")): _value(level, "startOverride")
            for part in numbering
            for each in part.findall("{*}num")
            for level in each.findall("{*}lvlOverride")
        }
        self._counts: dict[str, Counter[int]] = {}

    def text(self, parent: Any) -> str:
        return "\n".join(self.blocks(parent))

    def blocks(self, parent: Any) -> Iterator[str]:
        for element in _found(parent, "p", "tbl"):
            if _tag(element) == "tbl":
                yield table(self._cells(row) for row in _found(element, "tr"))
            elif text := self._inline(element).strip():
                yield self._prefix(element) + text

    def _cells(self, row: Any) -> Iterator[str]:
        yield from [""] * _count(_value(row, "trPr/gridBefore"))
        for cell in _found(row, "tc"):
            yield self.text(cell)
            yield from [""] * (_count(_value(cell, "tcPr/gridSpan")) - 1)

    def _inline(self, parent: Any) -> str:
        pieces = []
        for element in parent:
            if (tag := _tag(element)) == "t":
                pieces.append(_as_formatted(element.text or "", parent))
            elif tag in _CHARACTERS:
                pieces.append(_CHARACTERS[tag])
            elif tag in _MARKS:
                pieces.append(f"[{_MARKS[tag]} {_attribute(element, 'id')}]")
            elif tag == "txbxContent":
                pieces.append(f"\n{self.text(element)}\n")
            elif tag == "sym":
                pieces.append(symbol(_attribute(element, "font"), _attribute(element, "char")))
            elif tag == "checkBox":
                pieces.append("☑" if _is_checked(element) else "☐")
            elif tag == "naryPr":
                pieces.append(_value(element, "chr") or "∫")
            elif tag == "rad" and (degree := "".join(map(self._inline, element.iterfind("{*}deg")))):
                pieces.append(f"({self._inline(element).removeprefix(degree)})^(1/{degree})")
            elif tag == "instrText":
                pieces.append(_ruby_base(element.text or ""))
            elif tag not in _UNSEEN and (text := self._inline(element)):
                pieces.append(_EQUATIONS.get(tag, "{}").format(text))
        return "".join(pieces)

    def _prefix(self, paragraph: Any) -> str:
        """The marks of a heading, and the number or bullet that Word would draw."""
        style = self._styles.get(_value(paragraph, "pPr/pStyle"), paragraph)

        def setting(path: str) -> str:
            return next(filter(None, (_value(each, path) for each in (paragraph, *self._lineage(style)))), "")

        kind, _, rank = _value(style, "name").lower().partition(" ")
        outline = setting("pPr/outlineLvl")
        level = (
            _count(rank) if kind == "heading" else _count(outline) + 1 if outline else int(kind == "title")
        )
        marker = self._marker(setting("pPr/numPr/numId"), _count(setting("pPr/numPr/ilvl")))
        return f"{'#' * level} {marker.lstrip()}" if 1 <= level <= 6 else marker

    def _lineage(self, style: Any) -> Iterator[Any]:
        """The style and those that it is based on. A damaged file may have a circle of them."""
        for _ in range(_STYLES_DEEP):
            yield style
            if not (parent := _value(style, "basedOn")) or (style := self._styles.get(parent)) is None:
                return

    def _marker(self, list_id: str, depth: int) -> str:
        level = self._levels.get((list_id, str(depth)))
        if level is None or _value(level, "numFmt") == "none":
            return ""
        if _value(level, "numFmt") == "bullet":
            return "  " * depth + "- "
        counts = self._counts.setdefault(list_id, Counter())
        counts[depth] += 1
        for deeper in range(depth + 1, 9):
            del counts[deeper]
        marker = _value(level, "lvlText")
        for each in range(depth + 1):
            above = self._levels.get((list_id, str(each)), level)
            number = (
                int(self._restarts.get((list_id, str(each))) or _value(above, "start") or 1)
                + max(counts[each], 1)
                - 1
            )
            marker = marker.replace(f"%{each + 1}", numeral(number, _value(above, "numFmt")))
        return f"{'  ' * depth}{marker} "


def _as_formatted(text: str, run: Any) -> str:
    """Keeps the formatting that changes the meaning: 10² is not 102, and what is struck out no longer holds."""
    for setting in run.iterfind("{*}rPr/*"):
        tag, value = _tag(setting), _attribute(setting, "val")
        if tag == "vertAlign" and value == "superscript":
            text = f"^({text})"
        elif tag in ("strike", "dstrike") and value not in _OFF:
            text = f"~~{text}~~"
    return text


def _is_checked(box: Any) -> bool:
    state = "default" if box.find("{*}checked") is None else "checked"
    return box.find(f"{{*}}{state}") is not None and _value(box, state) not in _OFF


def _ruby_base(field: str) -> str:
    r"""Older files write furigana as a field, such as `EQ \* jc2 \o\ad(\s\up 9(かんじ),漢字)`."""
    return field.rpartition("),")[2].strip().removesuffix(")") if "\\up" in field and ")," in field else ""


def _found(parent: Any, *tags: str) -> Iterator[Any]:
    """The nearest descendants with these tags, which content controls and tracked changes may wrap."""
    for element in parent:
        if (tag := _tag(element)) in tags:
            yield element
        elif tag not in _UNSEEN:
            yield from _found(element, *tags)


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _value(parent: Any, path: str) -> str:
    element = parent.find("{*}" + path.replace("/", "/{*}"))
    return "" if element is None else _attribute(element, "val")


def _count(value: str) -> int:
    return min(int(value), 63) if value.isdecimal() else 0  # Word has at most 63 columns.
