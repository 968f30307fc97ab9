import json
import os
import random
import shutil
import sqlite3
import stat
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from chatbot.files.document import Document, Section
from chatbot.files.index.passages import MOST_TOKENS, split_document
from chatbot.files.index.search import search_sets, update_set
from chatbot.files.index.sets import load_set, named_set
from chatbot.phrases import Problem, UsageProblem
from chatbot.terminal.progress_bar import ProgressBar
from chatbot.tokens import count_tokens

FILES = {
    "a.txt": "Employees may carry over five days of leave. Send an e-mail to the café.",
    "b.txt": "経費の精算は毎月二十五日までに申請してください。交\n通費には領収書が要ります。",
    "c.txt": "うどんは小麦粉から作ります。猫には与えないでください。",
    "d.txt": "ｻｰﾊﾞｰの型番はＸＲ２００です。",
}


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("What's the rule for carrying LEAVE?", "a.txt"),
        ('e-mail AND NOT "cafe* (', "a.txt"),
        ("経費はいつまでに出しますか", "b.txt"),
        ("通費", "b.txt"),
        ("猫", "c.txt"),
        ("うどんの値段", "c.txt"),
        (unicodedata.normalize("NFD", "サーバー"), "d.txt"),
        ("xr200", "d.txt"),
    ],
)
def test_a_question_finds_its_file_in_either_language_however_it_is_typed(shelf, question, name):
    shelf.add(FILES)
    assert shelf.names(question)[0] == name


def test_a_question_without_a_match_finds_nothing(shelf):
    shelf.add(FILES)
    for question in ("the submarine", "?!", '"', "\udcff", "🙂"):
        assert shelf.search(question) == []


def test_a_passage_names_its_lines_and_its_heading(shelf):
    text = "\ufeff# Guide\r\n\r\n## Setup\r\n```sh\r\n# install walrus\r\n```\r\n\r\n## 休暇\r\nAsk a penguin.\r\n"
    path = shelf.write("guide.md", text)
    shelf.add({"script.py": "\n\n# otter\n"})
    assert shelf.search("penguin") == [
        {"path": str(path), "location": "休暇, lines 8-9", "text": "## 休暇\nAsk a penguin."}
    ]
    assert shelf.search("walrus")[0]["location"] == "Setup, lines 1-6"
    assert shelf.search("otter")[0]["location"] == "line 3"


def test_passages_are_small_lose_nothing_and_stand_on_the_lines_that_they_name():
    chance = random.Random(0)
    words = ["word ", "stop. ", "文章", "です。", "\n", "\n\n", "# Head\n", "```\n", "x" * 3000, "語" * 700]
    for name in ["a.md", "a.txt"] * 15:
        text = "".join(chance.choices(words, [80, 9, 80, 9, 5, 2, 1, 1, 0.1, 0.1], k=1500))
        passages, lines = [*split_document(Document((Section(text),)), name)], text.split("\n")
        assert "".join("".join(each.text for each in passages).split()) == "".join(text.split())
        for location, _, body in passages:
            numbers = [int(number) for number in location.rpartition(" ")[2].split("-")]
            assert count_tokens(body) <= MOST_TOKENS
            assert body in "\n".join(lines[numbers[0] - 1 : numbers[-1]])


def test_a_search_sees_files_added_changed_renamed_and_removed(shelf):
    shelf.add({"a.txt": "The code is heron.", "b.txt": "A badger."})
    path, before = shelf.folder / "a.txt", (shelf.folder / "a.txt").stat()
    shelf.write("a.txt", "The code is raven.")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # The same size and time.
    shelf.write("deep/c.txt", "A marmot.")
    (shelf.folder / "b.txt").rename(shelf.folder / "e.txt")
    assert [shelf.names(word) for word in ("heron", "raven", "marmot", "badger")] == [
        [], ["a.txt"], ["c.txt"], ["e.txt"]
    ]  # fmt: skip
    shelf.write(".gitignore", "deep/\n")
    assert shelf.names("marmot") == []
    shutil.rmtree(shelf.folder)
    assert shelf.names("raven") == []
    assert "is gone" in shelf.remarks


def test_a_bad_file_is_named_once_and_read_when_it_is_mended(shelf):
    said = shelf.add({"good.txt": "A heron.", "bad.pdf": b"%PDF-1.7 broken", "empty.txt": ""})
    assert "1 file, 1 passage" in said and "bad.pdf is a damaged" in shelf.remarks
    assert shelf.names("heron") == ["good.txt"] and not shelf.remarks
    shelf.write("bad.pdf", (Path(__file__).parent / "handbook.pdf").read_bytes())
    assert [(Path(each["path"]).name, each["location"]) for each in shelf.search("領収書")] == [
        ("bad.pdf", "page 2")
    ]


def test_keys_and_hidden_files_stay_out_also_of_a_glob_that_the_shell_expanded(shelf, tmp_path):
    key = "heron\n-----BEGIN PRIVATE KEY-----\n" + "A" * 64
    shelf.add({"a.txt": "heron", ".env": "heron", "secrets.json": "heron", "deploy.txt": key})
    (tmp_path / "outside.txt").write_text("heron")
    (shelf.folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    shelf.docs("add", "star", *shelf.folder.iterdir())
    assert "secrets.json was left out" in shelf.remarks
    assert shelf.names("heron") == shelf.names("heron", "star") == ["a.txt"]


def test_a_quoted_glob_takes_in_files_that_match_it_later(shelf):
    shelf.write("a.txt", "heron")
    shelf.docs("add", "notes", shelf.folder / "**/*.md")
    shelf.write("new/b.md", "heron")
    assert shelf.names("heron") == ["b.md"]


def test_a_file_whose_name_is_not_utf8_is_found(shelf):
    shelf.add({os.fsdecode("資料.txt".encode("cp932")): "heron"})
    assert [each["text"] for each in shelf.search("heron")] == ["heron"]


def test_ctrl_c_keeps_the_files_that_were_read(shelf):
    class Interrupting(ProgressBar):
        def advance(self, stage, done, total):
            if done == 7:
                raise KeyboardInterrupt

    for number in range(10):
        shelf.write(f"{number}.txt", "heron")
    documents = named_set(shelf.settings, "notes").with_paths([str(shelf.folder)])
    with pytest.raises(KeyboardInterrupt):
        update_set(shelf.settings, documents, Interrupting("en"))
    assert "7 files" in shelf.docs()
    assert len(json.loads(shelf.docs("search", "notes", "heron", "--limit", 20, "--json"))) == 10


@pytest.mark.parametrize("harm", ["deleted", "overwritten", "cut", "other version"])
def test_the_index_is_private_and_rebuilds_itself(shelf, harm):
    shelf.add(FILES)
    if harm == "deleted":
        shelf.index.unlink()
    elif harm == "other version":
        with closing(sqlite3.connect(shelf.index)) as db:
            db.executescript("DROP TABLE files; PRAGMA user_version = 7")
    else:
        shelf.index.write_bytes(shelf.index.read_bytes()[:9000] if harm == "cut" else b"junk" * 999)
    assert shelf.names("leave") == ["a.txt"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in shelf.index.parent.iterdir()} == {0o600}


def test_searches_that_build_one_index_together_find_each_passage_once(shelf):
    shelf.add({f"{number}.txt": f"heron {number}" for number in range(30)})
    shelf.index.unlink()
    sets = [load_set(shelf.settings, "notes")]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(
            lambda _: search_sets(shelf.settings, sets, "heron", 99, ProgressBar("en")), range(4)
        )
    assert [len(each) for each in found] == [30] * 4
    assert "30 passages" in shelf.docs()


def test_sets_grow_shrink_and_go_without_touching_their_files(shelf):
    first, second = shelf.write("api/docs/a.txt", "heron"), shelf.write("web/docs/a.txt", "heron again")
    shelf.docs("add", "Ｎotes", first.parent)
    shelf.docs("add", "NOTES", second.parent)
    shelf.docs("add", "all", shelf.folder)
    documents = load_set(shelf.settings, "notes")
    assert [documents.relative(str(path)) for path in (first, second)] == ["api/docs/a.txt", "web/docs/a.txt"]
    assert len(shelf.search("heron", "notes,all")) == 2
    shelf.docs("remove", "notes", first.parent)
    assert [each["path"] for each in shelf.search("heron")] == [str(second)]
    shelf.docs("remove", "notes")
    assert [each["name"] for each in json.loads(shelf.docs("--json"))] == ["all"]
    assert second.exists() and not shelf.index.exists()


def test_wrong_usage_names_the_cause_and_makes_no_set(shelf):
    shelf.write("a.txt", "heron")
    for words, cause in [
        (("add", "../up", shelf.folder), "cannot name a set"),
        (("add", "notes", shelf.folder / "absent"), "does not exist"),
        (("add", "notes", ""), "does not exist"),
        (("add", "notes"), "Usage"),
        (("search", "notes", "heron"), "chatbot docs add notes PATH"),
    ]:
        with pytest.raises(UsageProblem, match=cause):
            shelf.docs(*words)
    assert shelf.docs() == "" and "no sets" in shelf.remarks


def test_a_damaged_list_of_paths_is_reported_and_can_be_removed(shelf):
    shelf.add(FILES)
    shelf.index.with_suffix(".json").write_text('{"paths": [1]}')
    with pytest.raises(Problem, match="docs remove notes"):
        shelf.search("leave")
    assert "Removed" in shelf.docs("remove", "notes")


def test_a_file_cannot_send_codes_to_the_terminal(shelf):
    shelf.add({"a\x1b[31m.md": "# \x1b[2Jtitle\nheron \x1b]0;x\x07"})
    assert "heron" in (shown := shelf.docs("search", "notes", "heron")) and "\x1b" not in shown


def test_a_row_far_down_a_table_comes_with_the_names_of_its_columns(shelf):
    rows = [f"part{number},No. {number},{number * 3}" for number in range(400)]
    shelf.add({"stock.csv": "\n".join(["Stock in May,,", "name,shelf,price", *rows])})
    [found] = shelf.search("part333")
    header, _, *body = found["text"].split("\n")
    assert header == "name,shelf,price" and "part333,No. 333,999" in body and set(body) < set(rows)


def test_a_format_that_cannot_be_read_is_named_and_photos_are_only_counted(shelf):
    said = shelf.add({"report.docx": bytes(range(256)), "cat.JPG": b"\xff\xd8\xff"})
    assert "report.docx" in shelf.remarks and "cat" not in shelf.remarks and "image (1)" in said


def test_what_cannot_be_opened_is_named_once_and_read_when_it_can_be(shelf):
    (shelf.write("a.txt", "apples").parent / "link.txt").symlink_to("b.txt")
    shelf.docs("add", "notes", shelf.folder)
    assert "link.txt cannot be read" in shelf.remarks
    assert shelf.names("apples") == ["a.txt"] and not shelf.remarks
    shelf.write("b.txt", "pears")
    assert "link.txt" in shelf.names("pears")


def test_a_folder_saved_by_a_mac_is_added_by_the_name_that_is_typed(shelf):
    shelf.write(unicodedata.normalize("NFD", "ガイド/a.txt"), "apples")
    assert "1 file" in shelf.docs("add", "notes", shelf.folder / "ガイド")
    assert "0 files" in shelf.docs("remove", "notes", shelf.folder / "ガイド")
