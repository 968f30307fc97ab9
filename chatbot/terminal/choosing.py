"""Which kind of output a run gets."""

import sys
from typing import TextIO

from chatbot.phrases import Lang
from chatbot.terminal.output import JsonOutput, Output


def choose_output(lang: Lang, aside: TextIO, *, json: bool, draw: bool) -> Output:
    if json:
        return JsonOutput(lang, sys.stderr)
    if draw:
        from chatbot.terminal.screen import Screen

        return Screen(lang, aside)
    return Output(lang, aside)
