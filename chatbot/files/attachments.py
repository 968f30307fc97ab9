"""What the user attaches to a message, as the files that are stored with it and sent to the model."""

# ruff: noqa: PTH112, PTH113
# These tests in os.path answer False for a path that is too long or forbidden, where those of Path raise.

import os
import re
import shlex
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from chatbot.files.disk import read_bytes
from chatbot.files.images import as_file, read_image
from chatbot.files.kinds import is_image
from chatbot.files.labels import Labels
from chatbot.files.naming import as_glob, is_url
from chatbot.files.readers import parse, reading, with_text
from chatbot.files.refusals import IMAGE, MB, FileProblem, about, refusal
from chatbot.files.spelling import as_saved
from chatbot.files.summary import left_out, summary, tokens_of
from chatbot.files.walking import KEY, Entry, holds_key, screen, walk
from chatbot.parts import File
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import one_line, printable, storable

MOST_FILES = 200
MOST_IMAGES = 20
MOST_BYTES = 20 * MB
SCAN_SIDE = 1600  # Pixels. Small print stays legible, and a whole scan can go again with the next question.


@dataclass(frozen=True)
class Attached:
    files: tuple[File, ...] = ()
    remarks: tuple[Phrase, ...] = ()  # For the user. What the model must know too is in the files' text.


def gather(
    names: Sequence[str],
    *,
    sees: bool,
    room: int | None,
    globbed: Collection[str] = (),
    waiting: Sequence[File] = (),
) -> Attached:
    """The files that these paths, folders, globs and URLs stand for. The last remark sums them up.

    `sees` is whether the model takes images, and `room` is the tokens that it has for files. Names that are
    `globbed` came from a shell's glob. Files already `waiting` for the message count towards its limits, and
    are not returned again.
    """
    if not names:
        return Attached()
    basket = _Basket(names, sees, waiting)
    screened = {
        entry.path: entry for entry in screen([path for path in map(as_saved, globbed) if _is_listed(path)])
    }
    for name in dict.fromkeys(names):
        basket.add_named(name, screened.get(as_saved(name)))
    files = list(basket.files)
    if not files:
        raise _nothing(names, left_out(basket.omitted))
    new = tuple(file for file in files if file not in waiting)
    check_fit([*waiting, *new], room, names)
    return Attached(new, (*basket.remarks, summary(files, basket.omitted)))


def from_bytes(data: bytes, name: str, *, sees: bool, suffix: str | None = None) -> Attached:
    """One file's content, such as an upload. A scanned PDF gives a picture for each page as well."""
    name = storable(name)
    if is_image(data):
        if not sees:
            raise refusal(
                name,
                "is an image, and this model takes none. Choose another with -m or /model.",
                "は画像ですが、このモデルは画像に対応していません。-m か /model で別のモデルを選んでください。",
                IMAGE,
            )
        picture, remarks = read_image(data, name)
        return Attached((picture,), remarks)
    document = parse(data, name, suffix)
    if not (sees and document.scans):
        with_text(document, name)
    pictures, remarks = _scans(data, name, document.scans) if sees and document.scans else ((), ())
    remarks = (*document.remarks, *remarks)
    if suffix is None and name.lower().endswith((".html", ".htm")) and document.sections[0].location:
        en = "is sent as text, without its markup. To send its source, pipe or paste it."
        remarks += (
            about(
                name, en, "はタグを除いた本文を送ります。ソースを送るには、パイプか貼り付けを使ってください。"
            ),
        )
    # Text is sent as it is. Of a PDF or a workbook, the model is also told what it has not been given.
    notes = "".join(f"({remark.en})\n" for remark in remarks) if document.labelled else ""
    return Attached((File.of_text(name, notes + document.text), *pictures), remarks)


def check_fit(files: Sequence[File], room: int | None = None, names: Sequence[str] = ()) -> None:
    """Refuses files that are too much for one message. The advice quotes the `names` that they came from."""
    if sum(file.is_image for file in files) > MOST_IMAGES:
        raise UsageProblem(
            f"A message takes at most {MOST_IMAGES} images. Attach fewer.",
            f"添付できる画像は {MOST_IMAGES} 枚までです。数を減らしてください。",
        )
    if len(files) > MOST_FILES:
        cause = Phrase(
            f"A message takes at most {MOST_FILES} files.", f"添付できるのは {MOST_FILES} 個までです。"
        )
    elif sum(file.size for file in files) > MOST_BYTES:
        most = MOST_BYTES // MB
        cause = Phrase(
            f"A message takes at most {most} MB of files.", f"添付できるのは合計 {most} MB までです。"
        )
    elif room is not None and (size := tokens_of(files)) > room:
        cause = Phrase(
            f"The files are about {size:,} tokens, and the model has room for {room:,}.",
            f"添付は約 {size:,} トークンあり、このモデルに入る {room:,} トークンを超えます。",
        )
    else:
        return
    raise _with_advice(cause, names)


class _Basket:
    """Collects files, and stops at the first that passes a limit, so that a huge folder is refused quickly."""

    def __init__(self, names: Sequence[str], sees: bool, waiting: Sequence[File]) -> None:
        self._names, self._sees, self._waiting = names, sees, waiting
        self._labels = Labels(_on_disk(names))
        self.files: dict[File, None] = {}  # In order, and each once.
        self.remarks: dict[Phrase, None] = {}
        self.omitted: list[tuple[str, Phrase]] = []

    def add_named(self, name: str, screened: Entry | None) -> None:
        path = as_saved(name)
        if not name:  # An unset variable in a script must not stand for the current folder.
            raise UsageProblem("The name of a file to attach is empty.", "添付するファイルの名前が空です。")
        if is_url(name):
            from chatbot.files.fetching import fetch, shown

            data, suffix = fetch(name)
            self._add(from_bytes(data, shown(name), sees=self._sees, suffix=suffix))
        elif glob := as_glob(name):
            if not [self._add_found(entry) for entry in walk(*glob)]:
                raise refusal(name, "matches no file. Check the pattern.", "に一致するファイルがありません。")
        elif screened and (screened.left_out or not os.path.isdir(path)):
            self._add_found(screened)
        elif _is_pipe(path):
            self._add(from_bytes(read_bytes(path, pipe=True), name, sees=self._sees))
        elif os.path.isdir(path):
            self._add_folder(path)
        else:
            self._add(self._read(read_bytes(path), path))

    def _add_folder(self, folder: Path) -> None:
        """Images go only if the folder holds nothing else: among documents and code they are logos and icons."""
        before = len(self.omitted)
        found = [(entry, self._add_found(entry, images=False)) for entry in walk(folder)]
        if self._sees and all(reason for _, reason in found):
            del self.omitted[before:]
            for entry, reason in found:
                self._add_found(entry if reason == IMAGE else entry._replace(left_out=reason))

    def _add_found(self, entry: Entry, *, images: bool = True) -> Phrase | None:
        """Adds a file that the user did not name, or returns the reason for leaving it out."""
        reason = entry.left_out
        try:
            if not reason:
                data = read_bytes(entry.path)
                read = self._read(data, entry.path) if images or not is_image(data) else None
                if read is None:
                    reason = IMAGE
                elif any(holds_key(file.data.decode()) for file in read.files if not file.is_image):
                    reason = KEY
                else:
                    self._add(read)
        except FileProblem as problem:
            reason = problem.reason
        if reason:
            self.omitted.append((self._labels.of(entry.path), reason))
        return reason

    def _read(self, data: bytes, path: Path) -> Attached:
        read = from_bytes(data, self._labels.of(path), sees=self._sees)
        taken = [file.name for file in self._waiting if file not in read.files]
        return (
            from_bytes(data, self._labels.of(path, taken), sees=self._sees)
            if read.files[0].name in taken
            else read
        )

    def _add(self, read: Attached) -> None:
        self.files |= dict.fromkeys(read.files)
        self.remarks |= dict.fromkeys(read.remarks)
        check_fit(list(dict.fromkeys([*self._waiting, *self.files])), None, self._names)


def _scans(data: bytes, name: str, numbers: Sequence[int]) -> tuple[tuple[File, ...], tuple[Phrase, ...]]:
    from chatbot.files.formats import pdf

    sent, rest = numbers[:MOST_IMAGES], numbers[MOST_IMAGES:]
    with reading(name, "PDF"):
        pages = zip(sent, pdf.pictures(data, name, sent, SCAN_SIDE), strict=True)
        files = tuple(as_file(picture, f"{name}#page={number}", lossless=False) for number, picture in pages)
    shown = pdf.ranges(sent)
    remarks = [
        about(name, f"is sent with pictures of pages: {shown}.", f"の {shown} ページは画像として送ります。")
    ]
    if rest:
        remarks.append(
            about(
                name,
                f"has more scanned pages than the {MOST_IMAGES} that a message takes. Not sent: {pdf.ranges(rest)}.",
                f"の {pdf.ranges(rest)} ページは送りません（画像は {MOST_IMAGES} 枚まで）。",
            )
        )
    return files, tuple(remarks)


def _is_pipe(path: Path) -> bool:
    with suppress(OSError):
        return path.is_fifo()
    return False


def _is_listed(path: Path) -> bool:
    """Whether a glob can have found it in a folder. The pipes of `<(…)` are in the system's own folders."""
    return os.path.lexists(path) and not (path.parts[1:2] in (("dev",), ("proc",)) and _is_pipe(path))


def _on_disk(names: Sequence[str]) -> list[Path]:
    """The files and folders that are named, with the folder of each glob."""
    paths = (glob[0] if (glob := as_glob(name)) else as_saved(name) for name in names if not is_url(name))
    return [path for path in dict.fromkeys(paths) if os.path.isdir(path) or os.path.isfile(path)]


def _with_advice(cause: Phrase, names: Sequence[str]) -> UsageProblem:
    paths = _on_disk(names)
    if len(paths) > 3:
        paths = list(dict.fromkeys(path if path.is_dir() else path.parent for path in paths))
    if not paths:
        return UsageProblem(f"{cause.en} Attach less.", f"{cause.ja}添付を減らしてください。")
    index = re.sub(r"\W+", "-", paths[0].resolve().stem).strip("-") or "files"
    command = printable(f"chatbot docs add {index} {shlex.join(map(str, paths))}")
    return UsageProblem(
        f"{cause.en} Attach less, or index it and ask with --docs {index}: {command}",
        f"{cause.ja}添付を減らすか、索引を作って --docs {index} で質問してください: {command}",
    )


def _nothing(names: Sequence[str], omitted: Phrase) -> UsageProblem:
    named = one_line(", ".join(names), 200)
    if not omitted.en:
        return UsageProblem(f"There are no files in {named}.", f"{named} にファイルがありません。")
    return UsageProblem(
        f"Nothing in {named} can be attached. {omitted.en} To send one of these, attach it by itself.",
        f"{named} に添付できるものがありません。{omitted.ja}送りたいファイルは単独で指定してください。",
    )
