import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot.terminal.markdown import render
from chatbot.terminal.markdown.document import Document


def plain(text, width=200):
    return render(text, width, color=False)


@pytest.mark.parametrize(
    "text",
    [
        "$f^*(x) + g^*(x)$\n\n\\[\na\n- \\|v\\|\n\\]\n\nEND",
        r"So $a *b* c_{i} + _j_ \|x\| \# &amp;$ holds, and $ x_1 *y* $ too",
        r"\(a *b* \! c\) and \[ [a](b.c) *d* \] and $$*a* \_ b$$",
        "式$a^* \\cdot b^*$は正しい",
        "f^*(x) + g^{*}(y) + h^*",
        "$$\n+ a\n* b\n1. c\n> d\n===\n# e\n|a|b|\n|-|-|\n$$",
        "$$\n\na\n\n- b\n\n$$",
        "$$a *b*\n- c$$",
        "\\begin{align*}\na &= *b* \\\\\n- c\n\\end{align*}",
        "Then \\[\na\n- b\n\\]",
        "Then $$\nx = a\n- b\n$$",
    ],
)
def test_a_formula_keeps_every_symbol(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**$5** or **$10**, and $3 for *tea* or $4", "$5 or $10, and $3 for tea or $4"),
        ("**$HOME** and **$PATH**", "$HOME and $PATH"),
        ("**see $a^*$** and `$` or `$`", "see $a^*$ and $ or $"),
        (r"a note \[1\]", "a note [1]"),
        ("Price: $$\n- **Open** late", "Price: $$\n• Open late"),
        ("- Sushi ($$) *good*\n- Ramen", "• Sushi ($$) good\n• Ramen"),
        ("$$\na\n$$\n- *b*", "$$\na\n$$\n• b"),
        ("$$\nnever closed\n\n- *b*", "$$\nnever closed\n\n• b"),
        ("- so\n  \\[\n  - a\n  \\]\n- b", "• so\n  \\[\n  - a\n  \\]\n• b"),
        ("> $$\n> - a\n> $$", "│ $$\n│ - a\n│ $$"),
        ("|a|b|\n|-|-|\n|$|x| \\|v\\|$|$5|", "a           │ b\n────────────┼───\n$|x| \\|v\\|$ │ $5"),
        ("|a|b|\n|-|-|\n|$|$$|", "a │ b\n──┼───\n$ │ $$"),
    ],
)
def test_markdown_around_formulas_and_prices_is_still_read(text, shown):
    assert plain(text) == shown


@pytest.mark.parametrize("words", range(34, 44))
def test_a_formula_in_a_long_paragraph_is_not_cut_in_two(words):
    text = "word " * words + r"$2 a + b + c \| d \| e$ and \( f + g \! h \) end"
    assert plain(text, 1000) == text


PIECES = ["$", "$$", "\\[", "\\]", "\\(", "\\)", "\n", "\n\n", "- ", "> ", "*", "a^", " ", "|", "word " * 25]


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(1, 40))
def test_formulas_do_not_depend_on_chunks(text, step):
    whole, streamed = Document(highlight=False), Document(highlight=False)
    rows = [row for at in range(0, len(text), step) for row in streamed.add(text[at : at + step], 40)]
    assert rows + streamed.finish(40) == whole.add(text, 40) + whole.finish(40)
