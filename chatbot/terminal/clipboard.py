"""The clipboard: the desktop's, or over SSH the terminal's."""

import sys
from base64 import b64encode

import pyperclip

from chatbot.phrases import Phrase, Problem
from chatbot.terminal.style import can_draw


def copy_text(text: str) -> Phrase:
    try:
        pyperclip.copy(text)
    except pyperclip.PyperclipException:
        if not can_draw(sys.stdout):
            raise Problem(
                "There is no clipboard here. Install xclip or wl-clipboard.",
                "クリップボードを使えません。xclip か wl-clipboard をインストールしてください。",
            ) from None
        sys.stdout.write(f"\x1b]52;c;{b64encode(text.encode()).decode()}\x07")
        return Phrase(
            "Copied through the terminal, if it allows that (OSC 52).",
            "ターミナル経由でコピーしました（OSC 52 に対応している場合）。",
        )
    return Phrase("Copied.", "コピーしました。")
