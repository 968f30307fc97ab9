"""Bringing an index into line with the disk. With nothing changed it costs one `stat` a file."""

import os
import re
import time
from collections import Counter
from pathlib import Path

from chatbot.files.index.database import Index, Reading
from chatbot.files.index.passages import split_document
from chatbot.files.index.progress import Watcher, saving
from chatbot.files.index.sets import DocumentSet
from chatbot.files.refusals import EMPTY, IMAGE, MB, UNREADABLE, FileProblem, about, refusal
from chatbot.files.walking import KEY, Entry, holds_key, split_glob, walk
from chatbot.phrases import Phrase

MOST_FILES = 200_000
MOST_TEXT_BYTES = 20 * MB
MOST_REMARKS = 20
_IMAGE_NAMES = re.compile(r"\.(jpe?g|png|gif|webp|hei[cf]|avif|bmp|tiff?)$", re.IGNORECASE)
_READING = Phrase("Reading files", "ファイルを読み込み中")
# Some disks keep times to two seconds, so a file written as lately as that can change again unseen.
_SETTLED_NANOSECONDS = 2 * 10**9
_UNSURE = "?"  # Ends the stamp of a file that is to be read once more.
_OUT_OF_REACH = "-"  # The stamp of a pipe, a broken link or a locked folder, so that each is named only once.


def refresh(index: Index, documents: DocumentSet, watcher: Watcher) -> Counter[Phrase]:
    """Reads what is new or changed and forgets what is gone. Returns how many files were left out, by reason."""
    left_out: Counter[Phrase] = Counter()
    known = index.stamps()
    present = _stamps_on_disk(documents, left_out, watcher)
    if gone := [path for path in known if path not in present]:
        index.forget(gone)
    due = [path for path, stamp in present.items() if stamp != known.get(path) or stamp.endswith(_UNSURE)]
    remarks: list[Phrase] = []
    with saving(index.store) as keep:
        for done, path in enumerate(due):
            watcher.advance(_READING, done, len(due))
            stamp = present[path]
            is_news = stamp.rstrip(_UNSURE) != known.get(path, "").rstrip(_UNSURE)
            try:
                reading, said = _read(path, stamp)
                remarks += said * is_news
            except FileProblem as problem:
                may_pass = isinstance(problem.__cause__, OSError)
                reading = Reading(path, stamp.rstrip(_UNSURE) + _UNSURE if may_pass else stamp, ())
                left_out[problem.reason] += 1
                if is_news and problem.reason != EMPTY:
                    watcher.notify(_skipped(problem.phrase))
            keep([reading])
    if (more := len(remarks) - MOST_REMARKS) > 1:
        remarks[MOST_REMARKS:] = [Phrase(f"…and {more:,} more such remarks.", f"ほか {more:,} 件。")]
    for remark in remarks:
        watcher.notify(remark)
    return left_out


def _stamps_on_disk(documents: DocumentSet, left_out: Counter[Phrase], watcher: Watcher) -> dict[str, str]:
    """A stamp changes whenever its file does, also when a copy keeps the old size and time."""
    stamps: dict[str, str] = {}
    now, own = time.time_ns(), f"{documents.folder}{os.sep}"
    for source in documents.paths:
        root, pattern = split_glob(source)
        if not os.path.exists(root):  # noqa: PTH110 (Path's own raises if a folder above it is locked.)
            en = f"is gone, so it is not searched. To drop it: chatbot docs remove {documents.name} PATH"
            ja = f"が見つからないため、検索しません。外すには: chatbot docs remove {documents.name} PATH"
            watcher.notify(about(source, en, ja))
            continue
        for path, reason in walk(root, pattern) if root.is_dir() else [Entry(str(root))]:
            if path.startswith(own):
                continue
            if reason == UNREADABLE:
                stamps[path] = _OUT_OF_REACH
                continue
            if reason := reason or (IMAGE if _IMAGE_NAMES.search(path, len(path) - 5) else None):
                left_out[reason] += 1
                continue
            try:
                status = os.stat(path)  # noqa: PTH116
            except OSError:  # It went since the walk.
                continue
            unsure = abs(now - status.st_mtime_ns) < _SETTLED_NANOSECONDS
            stamps[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}{_UNSURE * unsure}"
            if len(stamps) > MOST_FILES:
                raise refusal(
                    source,
                    f"brings the set past its limit of {MOST_FILES:,} files. Use smaller folders.",
                    f"を含めると、上限の {MOST_FILES:,} ファイルを超えます。フォルダを絞ってください。",
                )
    return stamps


def _read(path: str, stamp: str) -> tuple[Reading, tuple[Phrase, ...]]:
    from chatbot.files.disk import read_bytes
    from chatbot.files.readers import read_document

    if stamp == _OUT_OF_REACH:
        raise refusal(path, "cannot be read.", "を読み込めません。")
    file = Path(path)
    document = read_document(read_bytes(file), path, MOST_TEXT_BYTES)
    if any(holds_key(section.text) for section in document.sections):
        raise refusal(path, "holds a private key.", "には秘密鍵が含まれています。", KEY)
    return Reading(path, stamp, [*split_document(document, file.name)]), document.remarks


def _skipped(cause: Phrase) -> Phrase:
    return Phrase(f"Skipped: {cause.en}", f"スキップ: {cause.ja}")
