"""`chatbot setup`: connects a model."""

from argparse import Namespace

from chatbot.cli.arguments import Argument
from chatbot.phrases import Phrase
from chatbot.settings import Settings

SUMMARY = Phrase("connect a model", "モデルを接続する")
ARGUMENTS: list[Argument] = []


def run(settings: Settings, args: Namespace) -> int:
    from chatbot.terminal.setup.interview import run_setup

    return run_setup(settings, args)
