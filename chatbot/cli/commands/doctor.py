"""`chatbot doctor`: checks each part."""

from argparse import Namespace

from chatbot.cli.arguments import Argument
from chatbot.phrases import Phrase
from chatbot.settings import Settings

SUMMARY = Phrase("check the settings, model and services", "設定、モデル、サービスを点検する")
ARGUMENTS: list[Argument] = []


def run(settings: Settings, args: Namespace) -> int:
    from chatbot.terminal.doctor import run_doctor

    return run_doctor(settings, args)
