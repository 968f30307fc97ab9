"""PowerPoint: each slide's text, tables, chart data and speaker's notes."""

import io
from collections.abc import Iterator
from typing import Any

from pptx.oxml import parse_xml
from pptx.package import Package
from pptx.shapes.group import GroupShape

from chatbot.files.document import Document, Section
from chatbot.files.formats.layout import table


def read(data: bytes) -> Document:
    slides = Package.open(io.BytesIO(data)).main_document_part.presentation.slides
    sections = (Section(_slide(slide), f"slide {number}") for number, slide in enumerate(slides, 1))
    return Document(tuple(sections), labelled=True)


def _slide(slide: Any) -> str:
    # python-pptx skips a shape that comes in two forms, as one with an equation does.
    for forms in slide.element.findall(".//{*}AlternateContent"):
        for element in forms.findall("{*}Choice[1]/*"):
            forms.addprevious(element)
    title = slide.shapes.title
    blocks = [*_shapes(sorted(slide.shapes, key=lambda shape: shape != title)), *_diagrams(slide)]
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) and notes.text.strip():
        blocks.append(f"Notes: {notes.text}")
    return "\n\n".join(filter(str.strip, blocks)).replace("\v", "\n")


def _shapes(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif shape.has_text_frame:
            yield "\n".join("  " * each.level + _words(each._p) for each in shape.text_frame.paragraphs)
        elif getattr(shape, "has_table", False):
            yield table((cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield _chart(shape.chart.part._element)


def _words(paragraph: Any) -> str:
    """With those of its equations, which python-pptx leaves out."""
    return "".join(
        "\n" if each.tag.endswith("}br") else each.text or "" for each in paragraph.iter("{*}t", "{*}br")
    )


def _chart(chart: Any) -> str:
    """Read from the XML, which is alike for all charts: python-pptx has classes for only some."""

    def points(series: Any, *tags: str) -> list[str]:
        found = {
            int(point.get("idx")): point.findtext("{*}v", "")
            for tag in tags
            for point in series.iterfind(f"{{*}}{tag}//{{*}}pt")
        }
        return [found.get(index, "") for index in range(min(max(found, default=-1) + 1, 10_000))]

    rows: list[list[str]] = []
    for series in chart.iterfind(".//{*}ser"):
        if (labels := ["", *points(series, "cat", "xVal")]) not in rows:
            rows.append(labels)
        rows.append([series.findtext("{*}tx//{*}v", ""), *points(series, "val", "yVal")])
    return f"Chart: {' '.join(each.text or '' for each in chart.iterfind('.//{*}t'))}\n{table(rows)}"


def _diagrams(slide: Any) -> Iterator[str]:
    """SmartArt keeps its words in a part of its own."""
    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData"):
            paragraphs = parse_xml(link.target_part.blob).iterfind(".//{*}p")
            lines = ("".join(run.text or "" for run in each.iterfind(".//{*}t")) for each in paragraphs)
            yield "\n".join(filter(None, lines))
