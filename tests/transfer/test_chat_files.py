"""Importing JSON Lines and ChatGPT's conversations.json."""

import json

import pytest

from chatbot.cli.commands import import_
from chatbot.phrases import Problem

UUID = "67a1b2c3-0000-8000-9000-0123456789ab"


def line(*texts):
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return json.dumps({"messages": messages}, ensure_ascii=False) + "\n"


def test_each_line_is_one_thread_however_often_it_is_imported(database, files):
    path = files.write(line("hi", "ho") + line("hi", "ho") + line("hi", "ho", "more") + line("a\u2028b"))
    first, again = files.load(path), files.load(path)
    assert [thread["added"] for thread in first] == [2, 2, 3, 1]
    assert [(thread["id"], thread["added"]) for thread in again] == [(thread["id"], 0) for thread in first]
    assert len(json.loads(files.dump())["threads"]) == 4


def test_undated_lines_are_listed_last_line_first(database, files, chatbot):
    imported = files.load(files.write("".join(line(f"q{n}") for n in range(50))))
    listed = json.loads(chatbot.run("threads", "--json").stdout)
    assert [thread["id"] for thread in listed] == [thread["id"] for thread in reversed(imported)]


def test_threads_of_one_moment_are_listed_by_id(database, files, chatbot):
    chats = [
        conversation("a", a=node(None, "user", f"q{n}")) | {"conversation_id": str(n)} for n in range(20)
    ]
    imported = files.load(files.write(chats))
    listed = json.loads(chatbot.run("threads", "--json").stdout)
    assert [thread["id"] for thread in listed] == sorted(thread["id"] for thread in imported)


def test_a_line_that_has_grown_extends_its_thread_but_one_that_differs_does_not(files):
    [old] = files.load(files.write(line("hi", "ho", "a", "A")))
    other, grown = files.load(files.write(line("hi", "ho", "x", "X") + line("hi", "ho", "a", "A", "b", "B")))
    assert other["new"] and (grown["id"], grown["added"]) == (old["id"], 2)
    assert files.branches(old["id"]) == ([["hi", "ho", "a", "A", "b", "B"]], 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_a_file_saved_on_windows_gives_the_same_threads(files, encoding):
    text = line("天気は？", "晴れ") + line("Hi")
    clean = files.load(files.write(text))
    path = files.folder / "windows.txt"
    path.write_bytes(text.replace('"user"', '"User"').replace("\n", "\r\n \r\n").encode(encoding))
    assert [thread["id"] for thread in files.load(path)] == [thread["id"] for thread in clean]


def test_bad_lines_are_named_and_the_rest_come_in(files):
    deep = {"name": "f", "args": json.loads('{"a":' * 100 + "1" + "}" * 100)}
    bad = [
        '{"messages": [{"role": "user", "content": "half"}, {"role": "wizard", "content": "x"}]}',
        '{"messages": [{"role": "user", "text": "half"}]}',
        '{"messages": [{"role": "user", "content": "hal',
        '{"messages": []}',
        "42",
        "[" * 100_000,
        json.dumps({"messages": [{"role": "assistant", "tool_calls": [deep]}, ["tool", "half"]]}),
    ]
    assert len(files.load(files.write(line("a") + "\n".join(bad) + "\n" + line("b")), status=1)) == 2
    assert [fault.split(":")[0] for fault in files.err.splitlines()] == [
        f"Skipped line {n}" for n in range(2, 9)
    ]
    assert "messages.1.role" in files.err and "half" not in files.dump()


def test_characters_that_no_database_takes_are_replaced_once(database, files):
    path = files.write({"title": "\0", "messages": ["a\0b\ud83d"]})
    [thread] = files.load(path)
    assert files.branches(thread["id"]) == ([["a\ufffdb\ufffd"]], 1)
    assert files.load(path)[0]["added"] == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("Dear diary", "cannot be imported"),
        ('{"format": "chatbot", "version": 1, "threads": [\n{"messages": [', "line 2"),
        ('{"format": "chatbot", "version": 99, "threads": []}', "newer chatbot"),
        ("[" * 100_000, "nested"),
        ("PK\3\4", "damaged ZIP"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_of_no_known_kind_is_explained(files, content, cause):
    with pytest.raises(Problem, match=cause):
        files.run("import", files.write(content))


def test_a_long_import_shows_progress(files, monkeypatch):
    monkeypatch.setattr(import_, "_PROGRESS_SECONDS", 0)
    files.load(files.write(line("a") + line("b")))
    assert "Importing: 1 of 2" in files.err


async def test_openai_tool_calls_and_images_reach_the_next_model(files, model, open_chat):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": '{"zoom": 2}'}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "What is it?"}, image]},
        {"role": "assistant", "content": None, "tool_calls": [call, call | {"id": "never answered"}]},
        {"role": "tool", "tool_call_id": "c", "content": "a cat"},
    ]
    files.load(files.write({"id": UUID, "messages": messages}))
    assert (await open_chat(UUID).say("Well?")).status == "answered"
    _, question, asked, result, unanswered, *_ = model.prompts[-1]
    assert question["content"] == messages[0]["content"] and result["content"] == "a cat"
    assert [each["function"] for each in asked["tool_calls"]] == [call["function"]] * 2
    assert "not run" in unanswered["content"]


def node(parent, role, *parts, content=None, **more):
    content = content or {"content_type": "text", "parts": parts}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **more}}


def conversation(current, **nodes):
    mapping = {"root": {"parent": None, "message": None}, **nodes}
    return {
        "conversation_id": UUID,
        "title": "Trip",
        "update_time": 1.7e9,
        "current_node": current,
        "mapping": mapping,
    }


TREE = {
    "blank": node("root", "system", ""),
    "q": node("blank", "user", "Where?"),
    "late": node("q", "assistant", "Nara", create_time=20),
    "early": node("q", "assistant", "Kyoto", create_time=10),
    "edit": node("blank", "user", "When?"),
}


def test_chatgpts_edits_and_retries_become_branches(files):
    files.load(files.write([conversation("late", **TREE)]))
    assert files.branches(UUID) == ([["Where?", "Kyoto"], ["Where?", "Nara"], ["When?"]], 2)
    [thread] = json.loads(files.dump())["threads"]
    assert (thread["title"], thread["updated"], thread["system"]) == ("Trip", 1.7e9, None)

    later = conversation("why", **TREE, why=node("early", "user", "Why?"))
    assert files.load(files.write([later]))[0]["added"] == 1
    assert files.branches(UUID) == ([["Where?", "Kyoto", "Why?"], ["Where?", "Nara"], ["When?"]], 1)


def test_chatgpts_machinery_is_translated_or_left_out(files):
    custom = {"content_type": "user_editable_context", "user_instructions": "Be brief."}
    nodes = {
        "a": node("root", "user", content=custom),
        "b": node("a", "user", {"content_type": "image_asset_pointer"}, "Sum?"),
        "c": node("b", "assistant", content={"content_type": "thoughts", "thoughts": [{"content": "Hm"}]}),
        "d": node("c", "assistant", content={"content_type": "code", "text": "1+1"}, recipient="python"),
        "e": node("d", "tool", content={"content_type": "execution_output", "text": "2"}),
        "f": node("e", "tool", "unseen", metadata={"is_visually_hidden_from_conversation": True}),
        "g": node("f", "assistant", "Two.\ue200cite\ue202turn0search0\ue201"),
    }
    files.load(files.write([conversation("g", **nodes)]))
    assert files.branches(UUID) == ([["[image]\nSum?", "2", "Two."]], 1)
    [thread] = json.loads(files.dump())["threads"]
    assert thread["system"] == "Be brief."
    call = thread["messages"][2]["parts"][0]["call"]
    assert (call["name"], call["args"]) == ("python", {"input": "1+1"})


def test_a_chatgpt_conversation_that_loops_is_named(files):
    looped = conversation("a", a=node("b", "user", "x"), b=node("a", "assistant", "y"))
    assert len(files.load(files.write([looped, conversation("q", **TREE)]), status=1)) == 1
    assert "record 1 (Trip)" in files.err
