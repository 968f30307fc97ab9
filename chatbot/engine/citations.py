"""The sources under an answer."""

import re

from chatbot.engine.run import Run
from chatbot.parts import Citation, Footer
from chatbot.phrases import Phrase
from chatbot.plaintext import one_line


def sources(run: Run, answer: str) -> list[Citation | Footer]:
    found = [citation for message in run.results() for citation in message.of(Citation)]
    if not found or run.schema:
        return []
    numbers = {int(number) for number in re.findall(r"\[(\d{1,4})\]", answer)}
    cited = [citation for citation in found if citation.number in numbers] or found
    lines = [f"- {one_line(each.title, 80)}: <{each.url}>" for each in cited]
    return [*cited, Footer("\n".join(["\n", Phrase("Sources:", "出典:").say(run.lang), *lines]))]
