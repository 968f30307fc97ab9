"""`chatbot completion`: the script that makes a shell complete this command."""

from argparse import Namespace

from chatbot.cli.arguments import arg
from chatbot.phrases import Phrase
from chatbot.settings import Settings

SUMMARY = Phrase("print a shell's script for Tab completion", "シェルの Tab 補完用のスクリプトを出力する")
ARGUMENTS = [
    arg("shell", "the shell that will read it", "使うシェル", type=str.lower, choices=("bash", "zsh", "fish"))
]


def run(settings: Settings, args: Namespace) -> int:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["chatbot"], shell=args.shell))
    return 0
