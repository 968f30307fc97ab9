import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import openpyxl
import pptx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from chatbot.files.attachments import from_bytes
from chatbot.files.readers import read_document
from chatbot.files.refusals import MB, MOST_TEXT_BYTES, MOST_UNPACKED_BYTES
from tests.files.support import SAMPLES, picture, refused, said, sample, text_of

SCAN = picture("PDF", (600, 800))


def locations(name):
    return [section.location for section in read_document((SAMPLES / name).read_bytes(), name).sections]


def joined(*pdfs):
    whole = pypdfium2.PdfDocument.new()
    for data in pdfs:
        whole.import_pages(pypdfium2.PdfDocument(data))
    whole.save(saved := io.BytesIO())
    return saved.getvalue()


def test_word_keeps_what_a_reader_sees():
    assert text_of(sample("report.docx")).split("\n\n") == [
        "社外秘",
        "# 出張報告",
        "行き先は長万部です。[footnote 2]",
        "Pay within sixty days, as the terms say.[comment 0]",
        "第1条 目的",
        "  - 視察",
        "第2条 費用",
        "# Costs",
        "| Item | Note | Yen |\n| Train |  | 4200 |\n| Total |  | 4200 |",
        "青森の西、一日目\nIn a box",
        "[footnote 2] 北海道の町",
        "[comment 0] Check this",
    ]
    assert locations("report.docx") == ["start", "出張報告", "Costs"]


def test_word_keeps_the_formatting_that_changes_the_meaning():
    document = docx.Document()
    paragraph = document.add_paragraph("10")
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run(" yen, ").font.strike = False
    paragraph.add_run("not 900").font.strike = True
    document.save(saved := io.BytesIO())
    assert read_document(saved.getvalue(), "a.docx").text == "10^(3) yen, ~~not 900~~"


def test_a_formula_that_gave_empty_text_is_an_empty_cell():
    assert "| 1320 | #DIV/0! | 0.07 |\n" in text_of(sample("formulas.xlsx"))


def test_excel_gives_each_visible_sheet_with_its_values_as_shown():
    attached = sample("sales.xlsx")
    assert text_of(attached).splitlines()[1:] == [
        "[sheet 売上]",
        "| Sales |",
        "| 日付 | 品名 | 数 | 率 | ID | 計 |",
        "| 2026-04-01 | a\\|b<br>c | 3 | 12.5% | 00042 | 0.3 |",
        "| 2026-04-02 09:30:00 |  | 0 | TRUE |  | #DIV/0! |",
        "",
        "[sheet Notes]",
        "|  | second |",
    ]
    assert "left out: Pay" in said(attached)


def test_a_formula_that_was_never_worked_out_is_shown_as_written():
    book = openpyxl.Workbook()
    book.active.append([2, "=A1*3"])
    book.save(saved := io.BytesIO())
    assert read_document(saved.getvalue(), "a.xlsx").sections[0].text == "| 2 | =A1*3 |"


def test_powerpoint_gives_numbered_slides_with_tables_charts_and_notes():
    text = text_of(sample("plan.pptx"))
    assert text.startswith("[slide 1]\n計画\n\nFirst point\n\nNotes: Speak slowly\n\n[slide 2]\n(no text)")
    assert "[slide 3]\n| Year | Yen |\n| 2026 | 4200 |\n\nGrouped" in text
    assert text.endswith("|  | East | West |\n| Units | 7 | 9 |")


def test_a_page_loses_its_markup_and_keeps_its_words():
    page = """<title>Menu</title><style>p {}</style><script>run()</script><nav>Home</nav><p hidden>no
    <h2>品書き</h2><p><ruby>鰻<rp>(</rp><rt>うなぎ</rt><rp>)</rp></ruby>重 a_b &lt; 2<sup>3</sup>
    <del>900</del><img alt="bowl" src="data:image/png;base64,AAAA"><pre># code\n  kept</pre>"""
    document = read_document(page.encode(), "menu.html")
    assert document.text.split("\n\n")[:2] == ["Menu", "## 品書き"]
    assert "鰻重 a_b < 2<sup>3</sup>" in document.text and "~~900~~(Image: bowl)" in document.text
    assert document.text.endswith("```\n# code\n  kept\n```")
    assert [section.location for section in document.sections] == ["start", "品書き"]
    saved = sample("report.html")
    assert "| Train |  | 4200 |" in text_of(saved) and "without its markup" in said(saved)


def test_a_cell_that_spans_rows_leaves_the_others_in_their_columns():
    page = b"<table><tbody><tr><th>A<th>B<th>C<tr><td rowspan=2>a<td rowspan=3>b<td>1<tr><td>2<tr><td>z<td>3"
    assert read_document(page, "a.html").text.endswith("| a | b | 1 |\n|  |  | 2 |\n| z |  | 3 |")


def test_a_page_of_unclosed_tags_keeps_its_last_words():
    assert read_document(b"<font>word " * 500 + b"last", "old.html").text.endswith("last")


@pytest.mark.parametrize(
    ("name", "source"), [("App.vue", "<html><p>Hi</p></html>"), ("index.html", "<script>run()</script>")]
)
def test_source_code_keeps_its_markup(name, source):
    assert read_document(source.encode(), name).text == source


def test_a_notebook_gives_its_cells_and_outputs_without_their_pictures():
    outputs = [
        {"output_type": "stream", "text": ["1\n", "2\n"]},
        {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
        {"output_type": "error", "ename": "E", "evalue": "", "traceback": ["\x1b[0;31mKeyError\x1b[0m"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": "# 分析"},
        {"cell_type": "code", "source": ["a = 1\n", "plot(a)"], "outputs": outputs},
    ]
    notebook = json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}})
    assert read_document(notebook.encode(), "a.ipynb").text == (
        "[cell 1]\n# 分析\n\n[cell 2]\n```python\na = 1\nplot(a)\n```\n"
        "Output:\n1\n2\nOutput:\n(an image)\nOutput:\nKeyError"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("japan1.pdf", "[page 1]\nこんにちは"),
        ("aes128-no-password.pdf", "Invoice total 4200"),
        ("filled-form.pdf", "amount: 4200"),
        ("report.pdf", "[page 2]\n社外秘\n青森の西、一日目"),
    ],
)
def test_a_pdf_gives_its_text_by_page(name, text):
    assert text in text_of(sample(name))


def test_both_the_user_and_the_model_hear_of_a_page_without_text():
    attached = sample("cover-plus-scan.pdf")
    assert len(attached.files) == 1
    assert "no readable text on page 2" in said(attached)
    assert "no readable text on page 2" in text_of(attached)


def test_a_scan_goes_as_pictures_to_a_model_that_sees_and_is_refused_for_others():
    attached = from_bytes(joined((SAMPLES / "japan1.pdf").read_bytes(), SCAN), "a.pdf", sees=True)
    assert [(file.name, file.is_image) for file in attached.files] == [
        ("a.pdf", False),
        ("a.pdf#page=2", True),
    ]
    assert "OCR" in refused(from_bytes, SCAN, "a.pdf", sees=False)


def test_pdfs_can_be_read_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: text_of(sample("report.pdf")), range(20)))) == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("report.doc", ".doc)"),
        ("sales.xls", ".xls)"),
        ("report.odt", "OpenDocument"),
        ("password.pdf", "encrypted"),
    ],
)
def test_a_format_that_cannot_be_read_is_refused_by_its_name_whatever_the_file_is_called(name, cause):
    assert cause in refused(read_document, (SAMPLES / name).read_bytes(), "file")


@pytest.mark.parametrize("name", ["report.docx", "sales.xlsx", "plan.pptx", "report.pdf"])
def test_half_a_file_is_called_damaged(name):
    assert "damaged" in refused(read_document, (SAMPLES / name).read_bytes()[:2000], name)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"\x7fELF\2\1\1\0\0\0", "ELF"),
        (bytes(range(256)), "binary"),
        (b"{\\rtf1 hi}", "RTF"),
        (b"a" * (MOST_TEXT_BYTES + 1), "2 MB of text"),
    ],
    ids=range(5),
)
def test_a_file_without_usable_text_says_why(data, cause):
    assert cause in refused(read_document, data, "file")


def test_an_office_file_is_refused_for_its_unpacked_size():
    packed = io.BytesIO((SAMPLES / "report.docx").read_bytes())
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/large.xml", bytes(MOST_UNPACKED_BYTES))
    assert f"{MOST_UNPACKED_BYTES // MB} MB unpacked" in refused(read_document, packed.getvalue(), "a.docx")


def test_a_bar_in_a_cell_starts_no_column():
    assert read_document(b"<p>a|b<table><tr><td>c|d<td>e", "a.html").text.startswith("a|b\n\n| c\\|d | e |")


@pytest.mark.parametrize(
    ("style", "shown"),
    [
        ("lowerRoman", "iv"),
        ("aiueoFullWidth", "エ"),
        ("decimalEnclosedCircle", "④"),
        ("japaneseCounting", "四"),
    ],
)
def test_word_numbers_a_list_as_it_is_drawn(style, shown):
    document = docx.Document()
    item = document.add_paragraph("Terms", "List Number")
    numbers = document.part.numbering_part.element.num_having_numId(item.style.element.pPr.numPr.numId.val)
    numbers.add_lvlOverride(0).add_startOverride(4)
    for each in numbers.getparent().iter(qn("w:numFmt")):
        each.set(qn("w:val"), style)
    document.save(saved := io.BytesIO())
    assert read_document(saved.getvalue(), "a.docx").text == f"{shown}. Terms"


WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"


def saved_text(document, name):
    document.save(saved := io.BytesIO())
    return read_document(saved.getvalue(), name).text.strip()


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        ('<w:r><w:t>50</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>', "50μg"),
        (
            '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Other" w:char="F021"/></w:r>',
            "☑\ufffd",
        ),
        ("<w:r><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:r>", "☑"),
        ('<w:r><w:ffData><w:checkBox><w:default w:val="0"/></w:checkBox></w:ffData></w:r>', "☐"),
        ('<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:e><m:t>x</m:t></m:e></m:nary>', "∑x"),
        ("<m:rad><m:deg><m:t>3</m:t></m:deg><m:e><m:t>38</m:t></m:e></m:rad>", "(38)^(1/3)"),
    ],
)
def test_words_symbols_boxes_and_roots_keep_their_meaning(xml, text):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f'<w:p xmlns:w="{WORD}" xmlns:m="{MATH}">{xml}</w:p>'))
    assert saved_text(document, "a.docx") == text


def test_a_style_inherits_its_numbering():
    document = docx.Document()
    document.styles.add_style("Clause", 1).base_style = document.styles["List Number"]
    for style in ("List Number", "Clause", "List Number"):
        document.add_paragraph("x", style=style)
    assert saved_text(document, "a.docx").split() == ["1.", "x", "2.", "x", "3.", "x"]


def test_excels_japanese_dates_and_padded_numbers_are_read_as_shown():
    book = openpyxl.Workbook()
    book.active.append([45658, 12.5, "a_x000D_\nb"])
    book.active["A1"].number_format = "0"
    book.active["A1"]._style.numFmtId = 31
    book.active["B1"].number_format = "0.0_%"
    assert "| 2025-01-01 | 12.5 | a<br>b |" in saved_text(book, "a.xlsx")


def test_a_slides_text_box_with_an_equation_is_read():
    deck = pptx.Presentation()
    (body := deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1]).text = "Margin: "
    etree.SubElement(body.text_frame.paragraphs[0]._p, f"{{{MATH}}}t").text = "x+1"
    compatibility = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
    body.element.addprevious(forms := etree.Element(f"{compatibility}AlternateContent"))
    etree.SubElement(forms, f"{compatibility}Choice").append(body.element)
    assert "Margin: x+1" in saved_text(deck, "a.pptx")
