"""`--code`: the code in an answer."""

from chatbot.phrases import Problem
from chatbot.plaintext import one_line


def code_blocks(answer: str) -> list[str]:
    """The fenced blocks, also those inside lists and quotes. Failing any, the indented ones."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable("inline").parse(answer)
    fenced = [token.content for token in tokens if token.type == "fence"]
    return fenced or [token.content for token in tokens if token.type == "code_block"]


def first_code(answer: str) -> str:
    """Prose is never printed in its place, since the output may be saved as a program or run."""
    if blocks := code_blocks(answer):
        return blocks[0]
    start = one_line(answer, 100)
    raise Problem(
        f"The answer has no code block: “{start}”. Ask for one, or leave out --code.",
        f"回答にコードブロックがありません:「{start}」。コードブロックで答えるよう頼むか、--code を外してください。",
    )
