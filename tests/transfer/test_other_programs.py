"""Importing the exports of ChatGPT and Claude, llm's logs, and several files at once."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from chatbot.phrases import Problem
from chatbot.transfer import chatgpt, inputs
from chatbot.transfer.chat import Chat

FIXTURES = Path(__file__).parents[1] / "fixtures"


def chat(*texts, **more):
    return {
        "messages": [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)],
        **more,
    }


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return buffer.getvalue()


def write_zip(files, members, **options):
    (path := files.folder / "export.zip").write_bytes(zipped(members, **options))
    return path


def words(files):
    """The branches of each thread, by its title."""
    return {t["title"]: files.branches(t["id"])[0] for t in json.loads(files.dump())["threads"]}


def parts(files, title, kind):
    [thread] = [t for t in json.loads(files.dump())["threads"] if t["title"] == title]
    return [part for message in thread["messages"] for part in message["parts"] if part["type"] == kind]


def test_chatgpts_export_is_the_same_as_a_zip_a_folder_or_files(files):
    archive, folder = FIXTURES / "chatgpt-export.zip", files.folder / "unpacked"
    assert [thread["added"] for thread in files.load(archive)] == [2, 2]
    assert words(files) == {"One": [["a", "b"]], "Voice": [["spoken words", "spoken reply"]]}
    zipfile.ZipFile(archive).extractall(folder)
    assert files.run("import", *sorted(folder.iterdir())) == 0
    assert "conversations-001.json, record 1 (Voice)" in files.out and "2 unchanged" in files.out
    (folder / "user.json").write_text("{}")
    assert [thread["added"] for thread in files.load(folder)] == [0, 0]
    assert "1 other file, not imported: user.json" in files.err


def test_an_archive_may_have_folders_and_archives_in_it_and_one_bad_file_harms_no_other(files):
    members = {
        "a/conversations-000.json": [chat("a")],
        "a/conversations-001.json": b'[{"messages": [',
        "__MACOSX/a/._conversations-000.json": b"\0",
        "b/inner.zip": zipped({"../conversations.json": [chat("b")], "users.json": []}),
    }
    files.load(write_zip(files, members), status=1)
    assert [*words(files)] == ["a", "b"]
    assert not (files.folder.parent / "conversations.json").exists()
    files.load(files.folder / "export.zip", status=1)
    assert files.err.count("Skipped") == 1 and "Skipped conversations-001.json" in files.err


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MOST_BYTES", 9000, "too large"),
        ("MOST_UNPACKED_BYTES", 150_000, "too much"),
        ("_SMALL_BYTES", 0, "too much"),
    ],
)
def test_an_archive_past_a_limit_is_refused_before_anything_is_read(files, monkeypatch, limit, value, cause):
    monkeypatch.setattr(inputs, limit, value)
    with pytest.raises(Problem, match=cause):
        files.run("import", write_zip(files, {f"{n}.json": chat("a" * 100_000) for n in range(2)}))
    assert words(files) == {}


def test_an_archive_that_cannot_be_used_is_explained(files):
    with pytest.raises(Problem, match="holds no conversations"):
        files.run("import", write_zip(files, {"a.png": b""}))
    with pytest.raises(Problem, match="unusual method"):
        files.run("import", write_zip(files, {"a.json": chat("a")}, method=zipfile.ZIP_BZIP2))
    path = write_zip(files, {"a.json": chat("intact")}, method=zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"intact", b"broken"))
    with pytest.raises(Problem, match="damaged ZIP"):
        files.run("import", path)


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ('<product_entity|["turn0product0","靴"]>です【4:0†資料.pdf】【注】', "靴です【注】"),
        (
            "See <url|Docs|https://a.test/> or <url|this|turn0search1>.",
            "See [Docs](https://a.test/) or this.",
        ),
        ('<genui|{"math_block_widget": {"content": "x^2"}}>', "$$x^2$$"),
        ("\ue203Kept\ue204<navlist|More|turn0news1><entity|[1>\ue206 \uf8ff<cite|turn0", "Kept \uf8ff"),
    ],
)
def test_chatgpts_marks_leave_their_words(files, marked, plain):
    [conversation] = json.loads((FIXTURES / "chatgpt-entity.json").read_text())
    files.load(files.write(conversation))
    assert words(files) == {"Trip": [["Where to?", "Try Nara. It is near."]]}
    marked = marked.translate(str.maketrans("<>|", "\ue200\ue201\ue202"))
    conversation["mapping"]["n1"]["message"]["content"]["parts"] = [marked]
    files.load(files.write(conversation | {"title": "Other"}))
    assert words(files)["Other"] == [["Where to?", plain]]


def test_claudes_export_keeps_branches_tools_and_attachments_and_reports_the_rest(database, files):
    [thread] = files.load(FIXTURES / "claude-export.json")
    assert (thread["id"], words(files)) == ("11111111-1111-4111-8111-111111111111", {"Hi": [["Hi", "Hello"]]})
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "name": "artifacts", "input": {"content": "print(1)"}},
        {"type": "tool_result", "name": "artifacts", "content": [{"type": "text", "text": "OK"}]},
        {"type": "token_budget"},
        {"type": "text", "text": "Done."},
    ]
    asked = {
        "attachments": [{"file_name": "a.txt", "extracted_content": "鹿"}],
        "files": [{"file_name": "a.txt"}, {"file_name": "b.png"}],
    }
    messages = [
        {"uuid": "q", "parent_message_uuid": "0", "sender": "human", "text": "Read", "content": [], **asked},
        {"uuid": "a", "parent_message_uuid": "q", "sender": "assistant", "text": "notice", "content": blocks},
        {"uuid": "b", "parent_message_uuid": "q", "sender": "assistant", "text": "Again"},
    ]
    [thread] = files.load(files.write([{"name": "Deer", "chat_messages": messages}]))
    assert thread["left_out"] == {"file": 1, "reasoning": 1}
    assert "Not kept: file (1), reasoning (1)" in files.err
    question = "Read\n[file: b.png]"
    assert files.branches(thread["id"]) == ([[question, "Looking.", "OK", "Done."], [question, "Again"]], 2)
    assert [(file["name"], file["text"]) for file in parts(files, "Deer", "file")] == [("a.txt", "鹿")]
    assert parts(files, "Deer", "tool_result")[0]["call"]["args"] == {"content": "print(1)"}


def test_llms_logs_of_both_generations_come_in_once(database, files):
    with closing(sqlite3.connect(path := files.folder / "logs.db")) as connection:
        connection.executescript((FIXTURES / "llm-logs.sql").read_text(encoding="utf-8"))
    assert len(files.load(path)) == 7
    found = words(files)
    assert found["both: first"] == [["both: first", "Answer", "second", "Answer"]]
    for era in ("old", "new"):
        assert found[f"{era}: 天気は？"] == [[f"{era}: 天気は？", "Answer", "And then?", "Answer"]]
        assert found[f"{era}: tools"] == [[f"{era}: tools", "42", "It is 42"]]
        assert parts(files, f"{era}: tools", "tool_result")[0]["call"]["args"] == {"n": 21}
        [title] = [title for title in found if f"{era}: files" in title]
        assert {*found[title][0][0].split("\n")} == {f"{era}: files", "[file: https://example.com/a.wav]"}
        assert [file["name"] for file in parts(files, title, "file")] == ["notes.txt", "image.png"]
    assert [thread["system"] for thread in json.loads(files.dump())["threads"]].count("Be brief.") == 2
    assert {thread["added"] for thread in files.load(path)} == {0}


@pytest.mark.parametrize("titled", [True, False])
@pytest.mark.parametrize("together", [True, False])
def test_conversations_that_open_alike_stay_apart(files, titled, together):
    rests = {"Trip": ["Nara?", "Yes"], "Short": [], "Tax": ["Due?", "March"]}
    chats = [chat("Hi", "Hello", *rest, title=title if titled else None) for title, rest in rests.items()]
    for each in [chats] if together else chats:
        assert all(thread["new"] for thread in files.load(files.write(each)))
    threads = json.loads(files.dump())["threads"]
    assert [(t["title"], len(t["messages"])) for t in threads] == [
        (title if titled else "Hi", 2 + len(rest)) for title, rest in rests.items()
    ]


@pytest.mark.parametrize(
    "opening", [chat("Hi", "Ho", title="T"), chat("Where should I go in Nara in May?", "Ho")]
)
def test_a_conversation_that_can_be_told_from_others_still_grows(files, opening):
    [old] = files.load(files.write(opening))
    [grown] = files.load(files.write(opening | {"messages": [*opening["messages"], "More"]}))
    assert (grown["id"], grown["added"]) == (old["id"], 1)


def test_what_the_first_release_imported_is_recognised(files):
    known_as = Chat.model_validate(chat("Hi", "Ho")).content_ids()[-1]
    files.load(files.write(chat("Hi", "Ho", id=known_as, title="Trip")))
    same, other = files.load(files.write([chat("Hi", "Ho", title=title) for title in ("Trip", "Tax")]))
    assert (same["id"], same["added"], other["new"]) == (known_as, 0, True)


def test_instructions_refusals_and_listed_results_are_kept(files):
    result = [{"type": "text", "text": "22°C"}, {"type": "audio"}]
    messages = [
        {"role": "user", "content": "Weather?"},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "t", "name": "look", "input": {"a": 1}}],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "t", "content": result}, "Well?"],
        },
        {"role": "assistant", "content": None, "refusal": "I cannot."},
        {"role": "assistant", "content": [{"type": "refusal", "refusal": "Nor that."}]},
    ]
    system = [{"type": "text", "text": "Be brief."}]
    [thread] = files.load(files.write({"system": system, "messages": messages}))
    assert thread["left_out"] == {"audio": 1}
    assert words(files) == {"Weather?": [["Weather?", "22°C\n[audio]", "Well?", "I cannot.", "Nor that."]]}
    assert json.loads(files.dump())["threads"][0]["system"] == "Be brief."
    assert parts(files, "Weather?", "tool_result")[0]["call"]["name"] == "look"


@pytest.mark.parametrize(
    ("encoding", "text", "named"),
    [
        ("utf-8", "明日の会議は十時です", None),
        ("cp1252", "It’s 25°C and £5", "1252"),
        ("euc_jp", "こんにちは、世界。会議は十時です", "EUC-JP"),
        ("iso2022_jp", "会議は十時です", "2022"),
    ],
)
def test_a_last_line_cut_in_mid_character_harms_no_other(files, encoding, text, named):
    line = json.dumps(chat(text), ensure_ascii=False) + "\n"
    (path := files.folder / "cut.jsonl").write_bytes((line * 2).encode(encoding)[:-7])
    assert len(files.load(path, status=1)) == 1
    assert "Skipped line 2" in files.err
    assert named in files.err if named else "was read as" not in files.err
    assert words(files) == {text: [[text]]}


def test_an_image_without_its_padding_is_kept_and_one_cut_short_is_reported(files):
    images = [
        {"type": "image_url", "image_url": f"data:image/png;base64,{data}"} for data in ("AAAAAA", "AAAAA")
    ]
    [thread] = files.load(files.write({"messages": [{"role": "user", "content": images}]}))
    assert thread["left_out"] == {"image": 1}
    assert '"base64": "AAAAAA=="' in files.dump()


def test_chatgpts_times_may_be_in_milliseconds():
    [record] = json.loads((FIXTURES / "chatgpt-entity.json").read_bytes())
    record["update_time"] = 1_756_000_000_500
    for node in record["mapping"].values():
        (node.get("message") or {})["create_time"] = 1_756_000_000_000
    thread = chatgpt.Conversation.model_validate(record).translate(0).record
    assert (thread.updated, {each.created for each in thread.messages}) == (1_756_000_000.5, {1_756_000_000})


def test_reasoning_and_audio_beside_the_content_are_reported_and_a_transcript_is_kept():
    record = chat("Why?", "Because.", "Say it", None)
    record["messages"][1]["reasoning_content"] = "Let me see."
    record["messages"][3]["audio"] = {"id": "audio_1", "transcript": "Because, I said."}
    incoming = Chat.model_validate(record).translate("5b0c9f0e-6a52-4a43-8d0e-0f3f1c7d2b11", 1)
    assert incoming.left_out == {"reasoning": 1, "audio": 1}
    assert [each.parts[0].text for each in incoming.record.messages[1::2]] == [
        "Because.",
        "[audio]\nBecause, I said.",
    ]
