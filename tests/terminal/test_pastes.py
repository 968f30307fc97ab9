import random
import re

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


async def test_recalling_a_line_attaches_only_what_is_known_to_have_been_typed(
    chatbot, model, open_chat, tmp_path
):
    for name in ("mine", "secret"):
        (tmp_path / name).write_text(f"Contents of {name}")
    open_chat().conversation.hold("An old mail says @secret")
    model.responder = lambda *_: f"Answer {len(model.prompts)}."
    terminal = chatbot.terminal()
    for number, keys in enumerate(["\x1b[A", "@mine \x1b[200~@secret\x1b[201~", "\x1b[A", "@secret"], 1):
        terminal.say(keys, f"Answer {number}.")
    attached = [re.findall("Contents of (.*)", prompt[-1]["content"]) for prompt in model.prompts]
    assert attached == [[], ["mine"], ["mine"], ["secret"]]
