"""`chatbot graph`: the compiled graph, as Mermaid."""

from argparse import Namespace

from chatbot.cli.arguments import Argument
from chatbot.phrases import Phrase
from chatbot.settings import Settings

SUMMARY = Phrase("print the graph as Mermaid", "グラフを Mermaid で出力する")
ARGUMENTS: list[Argument] = []


def run(settings: Settings, args: Namespace) -> int:
    from chatbot.engine.graph import compile_graph

    print(compile_graph().get_graph().draw_mermaid().rstrip())
    return 0
