"""The manual describes the program as it is."""

import re
from pathlib import Path

import pytest

from chatbot.engine.graph import compile_graph
from chatbot.terminal import commands
from chatbot.terminal.registry import COMMANDS

commands.register_all()

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_every_slash_command_is_listed_with_its_usage():
    listed = re.findall(r"^\| `(/[A-Za-z:]+(?: [^`]*)?)` \|", text("chat.md"), re.MULTILINE)
    assert {usage.replace("\\|", "|") for usage in listed} == {each.usage for each in COMMANDS.values()}


def test_every_subcommand_is_listed(chatbot):
    names = re.findall(r"^    ([a-z]+) ", chatbot.run("--help").stdout, re.MULTILINE)
    assert set(names) == set(re.findall(r"`chatbot ([a-z]+)", text("cli.md")))


def test_the_pictured_graph_is_the_compiled_one():
    assert compile_graph().get_graph().draw_mermaid().strip() in text("architecture.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
