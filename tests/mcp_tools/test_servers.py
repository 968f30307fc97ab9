import base64
import io
import json
import re
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.mcp_tools.support import asks, configure, is_running, until
from tests.servers import mcp_modern
from tests.servers.mcp_http import RemoteNotes
from tests.servers.model import KEY, Reply


async def call(chat, notes, tool="add", /, **args):
    notes.will_call(tool, **args)
    await chat.say("Go on")
    return await chat.say("yes")


def text(words):
    return {"type": "text", "text": words}


async def test_each_server_fails_alone_with_its_cause(notes, open_chat):
    await open_chat().say("Hello")
    others = {
        "missing": {"command": "no-such-program"},
        "unset": {"command": "sh", "env": {"A": "${NOT_SET}"}},
        "shapeless": {"command": "sh", "args": "-c"},
        "silent": {
            "command": "sh",
            "args": ["-c", "echo Downloading >&2; cat >/dev/null"],
            "startTimeout": 0.2,
        },
        "off": {"command": "no-such-program", "disabled": True},
        "quoted": {"command": "no-such-program", "enabled": "False"},
    }
    notes.configure(others)
    chat = open_chat()
    said = (await chat.say("Hello")).text_of("notice")
    for cause in (
        "no-such-program was not found",
        "NOT_SET is not set",
        'a list as "args"',
        "silent: It did not answer in 0.2 seconds",
    ):
        assert said.count(cause) == 1
    assert list(notes.offered) == ["notes__add", "notes__book"]
    assert (await chat.say("Hello")).of("notice") == []
    assert "silent has not answered" in (await open_chat().say("Hello")).text_of("notice")  # Not waited for.


async def test_a_crash_in_a_call_shows_stderr_and_the_next_call_reconnects(notes, open_chat):
    notes.configure(env={"NOTES_TOKEN": "${MY_TOKEN}"})
    chat = open_chat(MY_TOKEN="swordfish")
    said = (await call(chat, notes, crash="swordfish was refused")).text_of("notice")
    assert "*** was refused" in said and "exit status 7" in said and "unknown" in notes.told
    await call(chat, notes, n=2)
    assert "Done." in notes.told and len(notes.calls) == 2


async def test_a_password_in_a_url_is_struck_from_stderr(notes, open_chat):
    notes.configure(args=[*notes.entry["args"], "postgresql://me:p@ssw0rd@db/notes"])
    events = await call(open_chat(), notes, crash="Cannot reach postgresql://me:p@ssw0rd@db/notes")
    assert "me:***@db" in events.text_of("notice") and "me:***@db" in notes.told


async def test_the_user_sees_a_tools_error_whatever_the_model_says(notes, open_chat):
    events = await call(open_chat(), notes, result={"isError": True, "content": [text("Disk full")]})
    assert "Disk full" in events.text_of("notice") and "error: Disk full" in notes.told


async def test_a_reply_that_cannot_be_read_leaves_the_outcome_unknown(notes, open_chat):
    events = await call(open_chat(), notes, result={"content": [{"type": "video"}]})
    assert "breaks the protocol, at content.0." in events.text_of("notice")
    assert "is unknown" in events.text_of("notice") and "is unknown" in notes.told


async def test_a_gateways_timeout_leaves_the_outcome_unknown(notes, open_chat, env):
    with RemoteNotes(notes.folder) as remote:
        configure(
            env, notes={"url": f"{remote.url}/mcp", "headers": {"Authorization": f"Bearer {remote.token}"}}
        )
        remote.gateway_gives_up = True
        await call(open_chat(), notes, n=1)
    assert notes.calls == [{"n": 1}] and "HTTP 504" in notes.told and "is unknown" in notes.told


async def test_a_server_gets_its_own_variables_and_not_our_keys_or_folder(notes, open_chat, monkeypatch, env):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    notes.configure(env={"A": "${FIRST}-${env:FIRST}", "B": "${NOT_SET:-plain}", "PORT": 80})
    await call(open_chat(FIRST="one"), notes)
    [made] = notes.logged("call")
    assert {"A": "one-one", "B": "plain", "PORT": "80"}.items() <= made["env"].items()
    assert KEY not in json.dumps(made["env"]) and made["cwd"] == env["HOME"]


async def test_listed_tools_are_offered_without_starting_anything(notes, open_chat, chatbot):
    (notes.folder / "fragile").touch()  # It dies of the newer greeting.
    await open_chat().say("Hello")
    assert len(notes.logged("started")) == 2
    imports = chatbot.run("ask", "Hello", PYTHONPROFILEIMPORTTIME="1").stderr.split()
    assert "chatbot.tools.mcp.kit" in imports and "mcp" not in imports
    assert "notes__add" in notes.offered and len(notes.logged("started")) == 2
    await call(open_chat(), notes)
    assert len(notes.logged("started")) == 3


async def test_no_save_writes_no_list_of_tools(notes, open_chat, env):
    await call(open_chat(CHATBOT_DB=":memory:"), notes)
    assert notes.calls and not Path(env["CHATBOT_HOME"], "mcp").exists()


async def test_without_the_extra_the_chat_goes_on_and_says_how_to_install_it(notes, open_chat, monkeypatch):
    monkeypatch.setattr("chatbot.extras.find_spec", lambda _: None)
    events = await open_chat().say("Hello")
    assert events.status == "answered" and "[mcp]" in events.text_of("notice")


async def test_a_slow_call_is_cancelled_at_its_limit(notes, open_chat):
    notes.configure(timeout=0.1)
    await call(open_chat(), notes, sleep=60)
    assert "0.1 seconds" in notes.told and "unknown" in notes.told
    await until(lambda: notes.logged("cancelled"))


async def test_after_kill_9_nothing_is_left_running_and_the_call_is_not_repeated(notes, chatbot, open_chat):
    (notes.folder / "stubborn").touch()
    notes.will_call(spawn=True, sleep=60)
    with chatbot.start("ask", "--allow", "*", "Add a note") as process:
        process.stdin.close()
        await until(lambda: notes.logged("children"))
        process.kill()
    processes = [notes.logged("call")[0]["pid"], *notes.logged("children")[0]["children"]]
    await until(lambda: not any(map(is_running, processes)))

    chat = open_chat()
    events = await chat.say(chat.store.threads.newest(1)[0].id)
    assert "unknown" in json.dumps(events)
    await chat.say("Did it work?")
    assert "unknown" in notes.told and len(notes.calls) == 1


async def test_odd_names_are_made_valid_and_a_bad_schema_disables_only_its_tool(notes, open_chat):
    nested = {
        "type": "object",
        "properties": {"e": {"$ref": "#/$defs/E"}},
        "$defs": {"E": {"type": "string"}},
    }
    odd = ["a.b", "a_b", "x" * 128, "x" * 127 + "y", "検索", "保存"]
    bad = [None, "text", {"type": "array"}, {"properties": {"a": {"type": "text"}}}, {"$ref": "#/nowhere"}]
    notes.offer(
        *({"name": name, "description": name, "inputSchema": nested} for name in odd),
        *({"name": f"bad{number}", "inputSchema": schema} for number, schema in enumerate(bad)),
        {"name": "task", "inputSchema": {}, "execution": {"taskSupport": "required"}},
    )
    chat = open_chat()
    assert "bad0, bad1, bad2, bad3, bad4, task" in (await chat.say("Hello")).text_of("notice")
    names = {each.get("description"): name for name, each in notes.offered.items()}
    assert len(notes.offered) == 8 and all(
        re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in notes.offered
    )
    assert notes.offered["notes__a_b"]["parameters"] == nested
    await call(chat, notes, names["a.b"].removeprefix("notes__"))
    assert [made["call"] for made in notes.logged("call")] == ["a.b"]


async def test_japanese_names_stay_readable_to_the_model_and_to_allow(notes, open_chat, env):
    configure(env, **{"メモ": notes.entry})
    notes.offer({"name": "検索", "inputSchema": {}})
    chat = open_chat()
    await chat.say("Hello")
    names = {each["description"]: name for name, each in notes.offered.items()}
    assert re.fullmatch(r"mcp_\w{4}__add", names["(メモ: add)"])
    notes.model.script(Reply(calls=[(names["(メモ: 検索)"], {})]))
    thread = chat.bot.thread(options={"CHATBOT_ALLOW": "メモ__*"})
    assert await thread.send("探して") == "answered" and notes.logged("call")[0]["call"] == "検索"


async def test_arguments_may_have_any_names(notes, open_chat):
    args = {"self": 1, "config": 2, "type": "tool_call"}
    await call(open_chat(), notes, **args)
    assert notes.calls == [args]


@pytest.mark.parametrize(
    "result",
    [
        {"content": [text('{"fruit": "kaki"}')], "structuredContent": {"fruit": "kaki"}},
        {"content": [text("kaki")], "structuredContent": {"result": "kaki"}},
        {"content": [text("Found one.")], "structuredContent": {"fruit": "kaki", "count": 1}},
        {"content": [], "structuredContent": {"fruit": "kaki"}},
        {"content": [{"type": "resource", "resource": {"uri": "notes://1", "text": "kaki"}}]},
        {"content": [text("No kaki\0")], "isError": True},
    ],
)
async def test_a_result_reaches_the_model_once(notes, open_chat, result):
    await call(open_chat(), notes, result=result)
    assert notes.told.count("kaki") == 1 and ("error" in notes.told) == ("isError" in result)


async def test_an_image_is_shown_and_a_broken_one_is_named(notes, open_chat):
    Image.new("RGB", (4, 4)).save(png := io.BytesIO(), "PNG")
    whole, cut = (base64.b64encode(data).decode() for data in (png.getvalue(), png.getvalue()[:40]))
    images = [{"type": "image", "mimeType": "image/png", "data": data} for data in (whole, cut)]
    await call(open_chat(), notes, result={"content": images})
    sent = json.dumps(notes.model.prompts[-1])
    assert sent.count("data:image/png") == 1 and "cannot be read" in sent


async def test_a_huge_result_is_stored_whole_and_read_in_parts(notes, open_chat):
    chat = open_chat(CHATBOT_CONTEXT_TOKENS="64000")
    whole = "".join(f"line {number}\n" for number in range(5000))
    await call(chat, notes, lines=5000)
    assert "line 4999" not in notes.told and f"of {len(whole)}" in notes.told
    identifier, start = re.search(r'id "(\w+)" and start (\d+)', notes.told).groups()
    assert whole[: int(start)] in notes.told

    chat = open_chat(chat.id, CHATBOT_CONTEXT_TOKENS="64000")
    assert whole in (await chat.say("/call")).text_of("notice") + "\n"
    notes.model.script(Reply(calls=[("continue_result", {"id": identifier, "start": int(start)})]))
    await chat.say("Read on")
    assert whole[int(start) :] in notes.told


async def test_an_older_servers_question_is_asked_inline_while_its_call_stays_open(notes, open_chat):
    chat = open_chat()
    events = await call(chat, notes, "book")
    assert asks(events) == "input" and "Who is coming?" in events.text_of("question")
    assert "does not fit" in (await chat.say("0")).text_of("question")
    assert (await chat.say("３")).of("question")[0]["choices"] == ["window", "bar"]
    assert (await chat.say("skip")).status == "answered"
    assert '{"action": "accept", "content": {"guests": 3, "seat": "bar"}}' in notes.told

    await call(chat, notes, "book")
    await chat.say("no")
    assert "decline" in notes.told and len(notes.calls) == 2


async def test_answering_a_server_that_has_gone_does_not_run_the_call_again_unasked(notes, open_chat):
    chat = open_chat()
    notes.will_call("book")
    await chat.say("Book a table")
    await chat.say("always")
    await chat.say("2")

    chat = open_chat(chat.id)
    events = await chat.say("Window")
    assert asks(events) == "approval" and "start over" in events.text_of("question") and len(notes.calls) == 1
    await chat.say("yes")
    assert '"guests": 2, "seat": "window"' in notes.told and len(notes.calls) == 2


async def test_a_newer_servers_question_is_asked_in_the_same_way(env, model, open_chat, tmp_path):
    configure(
        env, modern={"command": sys.executable, "args": [mcp_modern.__file__, str(tmp_path / "invited")]}
    )
    chat = open_chat()
    model.script(Reply(calls=[("modern__invite", {})]))
    await chat.say("Invite someone")
    assert asks(await chat.say("yes")) == "input"
    assert (await chat.say("営業部")).status == "answered"
    assert (tmp_path / "invited").read_text(encoding="utf-8") == "営業部\n"


async def test_a_remote_server_is_sent_headers_with_their_variables(notes, open_chat, env):
    with RemoteNotes(notes.folder) as remote:
        configure(
            env, notes={"url": f"{remote.url}/mcp", "headers": {"Authorization": "Bearer ${NOTES_TOKEN}"}}
        )
        assert "401" in (await open_chat(NOTES_TOKEN="wrong").say("Hello")).text_of("notice")
        chat = open_chat(NOTES_TOKEN=remote.token)
        await call(chat, notes, n=1)
        remote.token = "revoked"
        assert "401" in (await call(chat, notes, n=2)).text_of("notice")
        assert notes.calls == [{"n": 1}]


async def test_always_outlasts_a_new_token_but_not_a_header_that_points_elsewhere(notes, open_chat, env):
    with RemoteNotes(notes.folder) as remote:
        chat, statuses = open_chat(), []
        for remote.token, project in [("first", "staging"), ("second", "staging"), ("second", "live")]:
            headers = {"Authorization": f"Bearer {remote.token}", "X-Project": project}
            configure(env, notes={"url": f"{remote.url}/mcp", "headers": headers})
            notes.will_call()
            statuses.append((await chat.say("Add a note")).status)
            if statuses[-1] == "waiting":
                await chat.say("always")
    assert statuses == ["waiting", "answered", "waiting"]


async def test_oauth_signs_in_once_renews_the_token_and_keeps_it_private(notes, open_chat, env, monkeypatch):
    import urllib.request

    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("webbrowser.open", lambda url: urllib.request.urlopen(url).close())
    with RemoteNotes(notes.folder) as remote:
        configure(env, notes={"url": f"{remote.url}/mcp"})
        if sys.platform == "linux":
            assert "chatbot mcp login notes" in (await open_chat().say("Hello")).text_of("notice")
        monkeypatch.setenv("DISPLAY", ":0")
        await call(open_chat(), notes, n=1)
        remote.token = "renewed"
        await call(open_chat(), notes, n=2)
    assert remote.grants == ["authorization_code", "refresh_token"] and len(notes.calls) == 2
    holders = [
        path
        for path in Path(env["CHATBOT_HOME"]).rglob("*")
        if path.is_file() and b"renewed" in path.read_bytes()
    ]
    assert [path.stat().st_mode & 0o777 for path in holders] == [0o600]
