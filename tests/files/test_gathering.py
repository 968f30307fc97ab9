import os
import subprocess
from pathlib import Path
from unicodedata import normalize

import pytest

from chatbot.files.attachments import MOST_FILES, MOST_IMAGES
from chatbot.files.naming import mentioned, take_names
from chatbot.files.walking import HIDDEN, walk
from tests.files.support import attach, names_of, picture, refused, said, text_of

PRIVATE_KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "A" * 70


@pytest.fixture
def project(write, tmp_path):
    write(
        "api/index.ts",
        "web/index.ts",
        ".env",
        "web/.cache/a",
        "api/id_rsa",
        "api/tls.pem",
        "out/a.ts",
        "a.log",
    )
    write(".gitignore", content="\ufeffout/\r\n*.log\r\n")
    write("api/deploy.txt", content=PRIVATE_KEY)
    write("web/blob", content=bytes(range(256)))
    write("web/logo.png", content=picture())
    write("../elsewhere.ts")
    Path("web/outside.ts").symlink_to(tmp_path / "elsewhere.ts")
    Path("web/settings.ts").symlink_to("../.env")
    Path("web/loop").symlink_to("loop")
    Path("web/up").symlink_to("..")


def test_a_folder_goes_with_relative_paths_and_without_what_nobody_means_to_send(project):
    attached = attach(".")
    assert names_of(attached) == ["api/index.ts", "web/index.ts"]
    (line,) = attached.remarks
    assert line.en.startswith("Attached api/index.ts, web/index.ts (2 files, about ")
    for part in (
        "a.log, out (ignored by git)",
        "api/deploy.txt, api/id_rsa, api/tls.pem (may hold keys)",
        "web/blob (binary)",
        "web/logo.png (image)",
        "web/outside.ts (link that leads outside)",
    ):
        assert part in line.en


def test_a_glob_follows_the_same_rules_whoever_expands_it(project):
    assert names_of(attach("**/*.ts")) == ["api/index.ts", "web/index.ts"]
    expanded = sorted(map(str, Path().glob("*/*.ts"))) + ["api/id_rsa", "api/deploy.txt", "web/blob"]  # noqa: RUF005
    assert names_of(attach(*expanded, globbed=expanded)) == ["api/index.ts", "web/index.ts"]


def test_what_is_named_outright_is_attached(project):
    assert names_of(attach(".env", "out", "web/outside.ts")) == [".env", "out/a.ts", "web/outside.ts"]


def test_a_name_with_brackets_is_no_glob(write):
    write("[id].tsx", "i.tsx", "[slug]/page.tsx")
    assert names_of(attach("[id].tsx", "[slug]/*.tsx")) == ["[id].tsx", "[slug]/page.tsx"]


def test_the_walk_agrees_with_git(write):
    files = [
        "a.log",
        "keep.log",
        "top",
        "build/x",
        "doc/a.md",
        "doc/b/c.md",
        "mine",
        "local",
        "日本 語.txt",
        "ok",
    ]
    write(*files, *(f"sub/{name}" for name in files))
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", content="*.log\n!keep.log\n/top\nbuild/\n!build/x\n**/doc/*.md\n日本*\nbad\\\n!\n")
    write("sub/.gitignore", content="!a.log\nok\n")
    write(".git/info/exclude", content="local")
    write("../.config/git/ignore", content="mine")
    for folder in (".", "sub"):
        listed = subprocess.check_output(["git", "ls-files", "-zo", "--exclude-standard", folder], text=True)
        kept = {entry.place for entry in walk(Path(folder)) if entry.left_out in (None, HIDDEN)}
        assert kept - {".git"} == set(listed.split("\0")[:-1])


@pytest.mark.parametrize(
    "rules",
    [
        "*\n!*/\n!*.py",
        "logs/**\n!logs/keep.txt",
        "logs/**/",
        "**/logs/**\n!*.py",
        "[[:alpha:]].py",
        "/*\n!/src",
        "*.txt  \n#a.py",
    ],
)
def test_lists_of_what_to_keep_agree_with_git(write, rules):
    write(
        *(
            f"{folder}/{name}"
            for folder in (".", "logs", "logs/old", "src/logs")
            for name in ("a.py", "keep.txt")
        )
    )
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", content=f"{rules}\n.gitignore")
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], text=True)
    assert {entry.place for entry in walk(Path()) if not entry.left_out} == set(listed.split())


def test_a_folder_of_photos_is_attached(write):
    write("trip/a.png", "trip/b.png", content=picture())
    write("trip/.DS_Store")
    attached = attach("trip")
    assert names_of(attached) == ["trip/a.png", "trip/b.png"]
    assert said(attached).endswith("Left out: trip/.DS_Store (hidden).")
    assert "(image)" in refused(attach, "trip", sees=False)


def test_files_from_elsewhere_are_told_apart_without_their_whole_path(write, tmp_path):
    write("../x/api/index.ts", content="one")
    write("../x/web/index.ts", content="two")
    api, web = (str(tmp_path / "x" / name / "index.ts") for name in ("api", "web"))
    assert names_of(attach(api, web)) == ["api/index.ts", "web/index.ts"]
    waiting = attach("~/x/api/index.ts").files
    assert names_of(attach(web, waiting=waiting)) == ["web/index.ts"]
    assert names_of(attach(api, waiting=waiting)) == []


def test_a_file_that_is_named_twice_goes_once(write):
    write("src/a.py")
    assert names_of(attach("src", "./src/a.py", "src/*.py")) == ["src/a.py"]


def test_pipes_are_read_when_they_are_named():
    ends = [os.pipe() for _ in range(2)]
    for _, end in ends:
        os.write(end, b"from a pipe")
        os.close(end)
    names = [f"/dev/fd/{end}" for end, _ in ends]
    attached = attach(*names, globbed=names)
    for end, _ in ends:
        os.close(end)
    assert names_of(attached) == names and text_of(attached) == "from a pipe"


def test_a_pipe_in_a_folder_is_not_waited_for(write):
    write("a.txt")
    os.mkfifo("queue")
    assert names_of(attach(".")) == ["a.txt"]


def test_what_cannot_fit_is_refused_with_the_command_that_would_serve(write):
    write("my notes/a.md", content="word " * 1000)
    assert refused(attach, "my notes", room=500).endswith("chatbot docs add my-notes 'my notes'")
    assert names_of(attach("my notes", room=2000)) == ["my notes/a.md"]


def test_the_number_of_files_is_limited_however_they_are_named(write):
    write(*(names := [f"many/{number}.txt" for number in range(MOST_FILES + 1)]))
    for given in (names, ["many"], ["many/*"]):
        assert f"at most {MOST_FILES} files" in refused(attach, *given)
    assert "at most" in refused(attach, names[0], waiting=attach(*names[1:]).files)
    write(*(f"{number}.png" for number in range(MOST_IMAGES + 1)), content=picture())
    assert f"at most {MOST_IMAGES} images" in refused(attach, "*.png")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.txt", "does not exist"),
        ("", "is empty"),
        ("a\0b", "does not exist"),
        ("x" * 300, "too long"),
        ("*.rs", "matches no file"),
        ("*.log", "a.log (ignored by git)"),
        ("/dev/null", "device"),
        ("web/blob", "binary"),
        ("file:///etc/hostname", "http or https"),
    ],
    ids=range(9),
)
def test_a_name_that_gives_nothing_says_why(project, name, cause):
    assert cause in refused(attach, name)


def test_a_name_saved_by_a_mac_is_the_name_that_is_typed(write):
    write(*(normalize("NFD", name) for name in ("がっこう/データ.txt", "がっこう/ぼつ.txt", "café.md")))
    write(normalize("NFD", "がっこう/.gitignore"), content="ぼつ*")
    for typed in ("がっこう/データ.txt", "がっこう", "がっこう/デ*", "が*/*.txt"):
        assert names_of(attach(typed)) == ["がっこう/データ.txt"]
    assert mentioned("@café.md と @がっこうを見て") == (["café.md", "がっこう"], [])


def test_braces_in_a_glob_list_choices(write):
    write("a.py", "b.md", "c.txt", "src/d.py", "lib/e.py", "old/f.py")
    assert names_of(attach("*.{py,md}", "{src,lib}/*")) == ["a.py", "b.md", "lib/e.py", "src/d.py"]


def test_a_broken_link_or_a_pipe_in_a_shell_s_glob_is_left_out(write):
    write("a.txt")
    os.mkfifo("queue.txt")
    Path("link.txt").symlink_to("gone")
    names, question = take_names(["a.txt", "link.txt", "queue.txt", "explain"])
    attached = attach(*names, globbed=names)
    assert question == ["explain"] and names_of(attached) == ["a.txt"]
    assert "link.txt, queue.txt (unreadable)" in said(attached)


def test_every_repository_in_a_folder_keeps_its_own_exclusions(write):
    write(*(f"{folder}/{name}" for folder in ("first", "second") for name in ("app.py", "local", "mine")))
    write("first/.git/info/exclude", content="local")
    write("../.config/git/ignore", content="mine")
    write("second/.git", content="gitdir: ../first/.git/worktrees/second\n")
    write("first/.git/worktrees/second/commondir", content="../..\n")
    assert names_of(attach(".")) == names_of(attach("first", "second")) == ["first/app.py", "second/app.py"]
