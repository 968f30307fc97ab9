import random

from chatbot.terminal.pastes import _WholePastes
from tests.servers.model import ANSWER


def test_a_long_paste_shows_as_a_label_and_is_sent_and_recalled_whole(chatbot, model):
    text = "長い行です @nowhere.txt\n" * 3000
    terminal = chatbot.terminal(CHATBOT_CONTEXT_TOKENS="900000")
    terminal.prompt()
    terminal.type("Read: ")
    terminal.paste(text.replace("\n", "\r"))
    terminal.type("!")
    terminal.wait("User: Read: [57,000 characters in 3,000 lines]!")
    terminal.type("\r")
    terminal.wait(ANSWER)
    terminal.prompt()
    terminal.type("\x1b[A\x7f?\r")
    terminal.wait(lambda: terminal.text.count(ANSWER) == 2)
    assert [prompt[-1]["content"] for prompt in model.prompts] == [f"Read: {text}!", f"Read: {text}?"]


def test_however_the_reads_fall_no_key_is_lost_and_a_paste_comes_in_at_most_two_pieces():
    keys = f"a\x1b[200~{'x' * 200}\x1b[201~b\x1b[200~{'y' * 200}\x1b[201~\r"
    for seed in range(200):
        cuts = sorted(random.Random(seed).sample(range(1, len(keys)), 80))
        pieces = [keys[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        read = _WholePastes(lambda _, source=iter(pieces): next(source))  # noqa: B008
        given = [read() for _ in pieces]
        assert "".join(given) == keys
        assert max(sum(letter in piece for piece in given) for letter in "xy") <= 2
