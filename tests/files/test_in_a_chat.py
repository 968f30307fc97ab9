import json
import random
from pathlib import Path

import pytest
from PIL import Image
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from chatbot.terminal.completion import CommandCompleter
from tests.files.support import SAMPLES, picture


def sent(model):
    return json.dumps(model.prompts[-1], ensure_ascii=False)


def images_sent(model):
    return sent(model).count(";base64,")


async def test_files_go_with_the_next_message_and_stay_with_it_once_they_are_gone(model, open_chat, write):
    write("api/index.ts", content="server")
    write("my notes.txt", content="会議は3時".encode("cp932"))
    chat = open_chat()
    notice = (await chat.say(r"/attach api my\ notes.txt")).text_of("notice")
    assert "Shift_JIS" in notice and "2 files" in notice
    assert "api/index.ts, my notes.txt" in (await chat.say("/attach")).text_of("notice")
    await chat.say("Explain")
    Path("my notes.txt").unlink()
    await open_chat(chat.id).say("Again")
    assert (
        sent(model).count("会議は3時") == 1 and "api/index.ts" in sent(model) and not chat.session.attachments
    )


async def test_detached_files_are_not_sent(model, open_chat, write):
    write("a.txt", content="secret")
    chat = open_chat()
    for line in ("/attach a.txt", "/detach", "Hello"):
        await chat.say(line)
    assert "secret" not in sent(model)


async def test_a_mention_attaches_what_exists(model, open_chat, write):
    write("議事録.txt", content="予算は承認")
    chat = open_chat()
    events = await chat.say("@議事録.txtを要約して。@tanaka さんに送ります")
    assert events.status == "answered" and "予算は承認" in sent(model) and "@tanaka" in sent(model)
    assert not chat.conversation.history.unsent()


async def test_a_mention_that_cannot_fit_is_refused_with_the_way_to_index_it(model, open_chat, write):
    write("logs/a.txt", content="word " * 50_000)
    chat = open_chat(CHATBOT_CONTEXT_TOKENS="8000")
    assert "chatbot docs add logs logs" in (await chat.say("What is in @logs?")).text_of("error")
    assert chat.shown[0][1] == "What is in @logs?" and not model.prompts
    assert not chat.conversation.history.unsent() and not chat.session.attachments


async def test_a_scanned_page_goes_as_a_picture(model, open_chat):
    chat = open_chat()
    assert "page 2" in (await chat.say(f"/attach {SAMPLES / 'cover-plus-scan.pdf'}")).text_of("notice")
    await chat.say("Read it")
    assert images_sent(model) == 1 and "no readable text on page 2" in sent(model)


async def test_only_recent_images_are_sent_again(model, open_chat, write):
    chat, chance = open_chat(), random.Random(0)
    for number in range(8):
        Image.frombytes("RGB", (520, 520), chance.randbytes(520 * 520 * 3)).save(f"{number}.png")  # 0.8 MB
        await chat.say(f"What is @{number}.png?")
    await chat.say("Thanks")
    assert images_sent(model) == 6 and "The image 1.png was attached" in sent(model)
    for _ in range(10):
        await chat.say("And?")
    assert images_sent(model) == 0


async def test_small_images_are_bounded_by_their_number(model, open_chat, write):
    write(*(f"{folder}/{number}.png" for folder in "ab" for number in range(12)), content=picture())
    chat = open_chat(CHATBOT_CONTEXT_TOKENS="100000")
    for line in ("See @a", "See @b", "Thanks"):
        await chat.say(line)
    assert images_sent(model) == 20


async def test_a_model_that_cannot_see_is_given_no_image(open_chat, write):
    write("a.png", content=picture())
    assert "/model" in (await open_chat().say("/attach a.png")).text_of("error")


@pytest.mark.parametrize(
    ("typed", "endings"),
    [
        ("see @", ["my\\ notes.txt", "src/"]),
        ("これ@src/a", ["pp.py"]),
        ("@.", ["env"]),
        ('@"my n', ['otes.txt"']),
        ("me@s", []),
        ("/attach src/ガ", ["イド\\\u3000案.md"]),
        ("@gone/", []),
        ("@src/app.py s", []),
        ("/attach src/app.py my\\ n", ["otes.txt"]),
        ('/attach "my notes.txt" s', ["rc/"]),
    ],
)
def test_tab_completes_paths(write, typed, endings):
    write("src/app.py", "my notes.txt", ".env", "src/カ\u3099イト\u3099\u3000案.md")
    found = CommandCompleter(None).get_completions(Document(typed), CompleteEvent())
    assert [each.text for each in found] == endings


def test_a_typed_mention_is_attached_and_a_pasted_one_is_not(model, chatbot, tmp_path):
    (tmp_path / "plan.txt").write_text("the plan")
    (tmp_path / "diary.txt").write_text("the diary")
    terminal = chatbot.terminal()
    terminal.prompt()
    terminal.type("@pl\t")
    terminal.wait("@plan.txt")
    terminal.paste(" Please include @diary.txt")
    terminal.type("\r")
    assert "@diary.txt was not attached" in terminal.wait("Hello from the model")
    assert "the plan" in sent(model) and "the diary" not in sent(model)


def test_lines_from_a_pipe_are_read_in_their_own_encoding(model, chatbot):
    process = chatbot.start()
    process.stdin.buffer.write("明日の会議について\r\n".encode("cp932") + "Hi\n".encode("utf-16"))
    said = "".join(process.communicate())
    assert "明日の会議について" in sent(model) and len(model.prompts) == 1
    assert "Shift_JIS" in said and "UTF-16" in said


def test_a_piped_image_is_reported_like_any_attachment(model, chatbot):
    process = chatbot.start("ask", "What is this?")
    process.stdin.buffer.write(picture())
    assert "Attached stdin" in process.communicate()[1] and images_sent(model) == 1
