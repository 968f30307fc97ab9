"""HTML: what a reader of the page sees, as Markdown."""

import re

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from chatbot.files.document import Document
from chatbot.files.formats.layout import under_headings

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "nav", "rt", "rp"}
_PLAIN = ["a", "b", "strong", "i", "em"]  # Their words are kept. Their marks would only cost tokens.
_MOST_COLUMNS = 50  # In which spans are filled, so that a small page cannot make millions of cells.
_LONG_LIST = 1000  # markdownify numbers each item by counting all those before it.


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        """Only a bar in a cell needs it, where it would start another column."""
        return text.replace("|", "\\|") if parent_tags & {"td", "th"} else text


def read(markup: str) -> Document:
    # The prefix keeps Beautiful Soup from warning that the text looks like XML or a URL.
    page = BeautifulSoup(f"<!doctype html>{markup}", "lxml", huge_tree=True)
    title = " ".join(page.title.get_text().split()) if page.title else ""
    for tag in page.find_all(True):
        _simplify(tag)
    converter = _Converter(
        heading_style="atx",
        bullets="-",
        strip=_PLAIN,
        table_infer_header=True,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
    )
    try:
        text = converter.convert_soup(page)
    except RecursionError:  # Old pages leave hundreds of tags unclosed. Their words still count.
        text = page.get_text("\n")
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    return Document(under_headings(f"{title}\n\n{text}" if text and title not in text[:500] else text))


def _simplify(tag: Tag) -> None:
    """Tags are renamed, not removed: removing one takes time in proportion to the number of its siblings."""
    if tag.name in _UNSEEN or tag.get("hidden") in ("", "hidden"):
        tag.name = "script"
    elif tag.name in ("img", "video"):
        tag.name, tag.string = "span", f"(Image: {alt})" if (alt := tag.get("alt")) else ""
    elif tag.name == "table":
        _fill_row_spans(tag)
    elif tag.name == "ol" and len(tag) > _LONG_LIST:
        tag.name = "ul"
        for number, item in enumerate(tag.find_all("li", recursive=False), 1):
            item.insert(0, f"{number}. ")


def _fill_row_spans(table: Tag) -> None:
    """Gives a cell that spans rows an empty one in each row below, or the cells beside it would slip a column."""
    last_rows: dict[int, int] = {}  # For each column, the last row that a cell from above covers.
    groups = [table, *table.find_all(("thead", "tbody", "tfoot"), recursive=False)]
    for number, row in enumerate(each for group in groups for each in group.find_all("tr", recursive=False)):
        column = 0
        for cell in row.find_all(("td", "th"), recursive=False):
            while last_rows.get(column, -1) >= number:
                cell.insert_before(Tag(name="td"))
                column += 1
            start, column = column, column + _span(cell, "colspan")
            last_row = number + _span(cell, "rowspan") - 1
            last_rows |= dict.fromkeys(range(start, min(column, _MOST_COLUMNS)), last_row)


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name, "")).strip()
    return max(1, int(given[:4])) if given.isdecimal() else 1
