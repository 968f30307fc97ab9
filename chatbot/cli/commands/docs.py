"""`chatbot docs`: sets of documents, and the search in them."""

import os
import sys
from argparse import Namespace
from collections import Counter
from contextlib import closing
from pathlib import Path

from chatbot.cli.arguments import LIMIT, arg
from chatbot.cli.printing import count, print_rows, remark
from chatbot.events import dump_json
from chatbot.files.index.database import Index
from chatbot.files.index.search import search_sets, update_set, with_index
from chatbot.files.index.sets import (
    NO_SETS,
    DocumentSet,
    chosen_sets,
    existing_set,
    load_set,
    named_set,
    set_names,
)
from chatbot.files.refusals import about, refusal
from chatbot.files.spelling import as_saved
from chatbot.files.walking import screen, split_glob
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import fold, one_line, storable
from chatbot.settings import Settings
from chatbot.terminal.progress_bar import ProgressBar
from chatbot.terminal.sources import draw_passage
from chatbot.terminal.style import Style

SUMMARY = Phrase("index folders of documents, and search them", "文書のフォルダを索引に登録し、検索する")
ARGUMENTS = [
    arg(
        "action",
        "list (the default), add NAME PATH…, search NAME TEXT, remove NAME [PATH…], rebuild NAME",
        "list（省略時）、add NAME PATH…、search NAME TEXT、remove NAME [PATH…]、rebuild NAME",
        nargs="?",
        default="list",
        metavar="ACTION",
    ),
    arg("name", "the name of a set of documents", "文書セットの名前", nargs="?", metavar="NAME"),
    arg(
        "words",
        "files, folders and globs, or a question",
        "ファイル、フォルダ、glob、または質問",
        nargs="*",
        metavar="…",
    ),
    LIMIT,
]
PASSAGES = 5
_NOTHING = Phrase("Nothing was found.", "見つかりませんでした。")


def run(settings: Settings, args: Namespace) -> int:
    match fold(args.action), args.name, args.words:
        case "list", None, []:
            _list(settings, args)
        case "add", str(), [_, *_]:
            _add(settings, args)
        case "search", str(), words if "".join(words).strip():
            _search(settings, args)
        case "remove", str(), []:
            _remove(settings, args)
        case "remove", str(), _:
            _remove_paths(settings, args)
        case "rebuild", str(), []:
            documents = load_set(settings, args.name)
            documents.discard_index()
            _update(settings, documents, args)
        case _:
            forms = "chatbot docs [add NAME PATH… | search NAME TEXT | remove NAME [PATH…] | rebuild NAME]"
            raise UsageProblem(f"Usage: {forms}", f"使い方: {forms}")
    return 0


def _list(settings: Settings, args: Namespace) -> None:
    sets = [load_set(settings, name) for name in set_names(settings)]
    if args.json:
        print(dump_json([_facts(each) for each in sets]))
        return
    rows = ["\n    ".join([_size(each).say(settings.lang), *map(_shown, each.paths)]) for each in sets]
    print_rows(rows, None, NO_SETS, settings)


def _add(settings: Settings, args: Namespace) -> None:
    documents = named_set(settings, args.name)
    if documents.listing.exists():
        documents = load_set(settings, args.name)
    paths = [_absolute(word) for word in args.words]
    for word, path in zip(args.words, paths, strict=True):
        if "://" in word:
            raise refusal(
                word,
                "is a URL. Save the page and add the file, or attach it with -a.",
                "は URL です。ページを保存してから追加するか、-a で添付してください。",
            )
        if not word.strip() or not os.path.lexists(split_glob(str(path))[0]):
            raise refusal(
                word, "does not exist. Check the path.", "が見つかりません。パスを確認してください。"
            )
    if len(paths) > 1:  # The shell may have expanded a * that took in keys and ignored files.
        for place, reason in screen(paths.copy()):
            if reason:
                paths.remove(Path(place))
                en, ja = reason
                said = (
                    f"was left out ({en}). To add it, name it alone.",
                    f"を除外しました（{ja}）。追加するには単独で指定してください。",
                )
                remark(about(place, *said), settings.lang)
    _update(settings, documents.with_paths([*documents.paths, *map(str, paths)]), args)


def _remove(settings: Settings, args: Namespace) -> None:
    documents = existing_set(settings, args.name)
    documents.remove()
    done = Phrase(
        f"Removed {documents.name}. Its files are untouched.",
        f"{documents.name} を削除しました。元のファイルはそのままです。",
    )
    print(dump_json({"removed": documents.name}) if args.json else done.say(settings.lang))


def _remove_paths(settings: Settings, args: Namespace) -> None:
    documents, paths = load_set(settings, args.name), [str(_absolute(word)) for word in args.words]
    for path in paths:
        if path not in documents.paths:
            raise refusal(
                path,
                f"is not one of the paths of {documents.name}. `chatbot docs` lists them.",
                f"は {documents.name} のパスではありません。`chatbot docs` で確認できます。",
            )
    _update(settings, documents.with_paths(each for each in documents.paths if each not in paths), args)


def _update(settings: Settings, documents: DocumentSet, args: Namespace) -> None:
    try:
        with closing(ProgressBar(settings.lang)) as bar:
            left_out = update_set(settings, documents, bar)
    except KeyboardInterrupt:
        stopped = Phrase(
            "Stopped. What was finished is kept, and the next `docs add` or search goes on from there.",
            "中断しました。終わった分は保存済みで、次の `docs add` や検索で続きから再開します。",
        )
        remark(stopped, settings.lang)
        raise
    if args.json:
        print(dump_json(_facts(documents) | {"left_out": {reason.en: n for reason, n in left_out.items()}}))
    else:
        print(_size(documents).say(settings.lang) + _left_out(left_out).say(settings.lang))


def _search(settings: Settings, args: Namespace) -> None:
    names = chosen_sets(settings, [args.name]) or [args.name]
    sets, question = [load_set(settings, name) for name in names], " ".join(args.words)
    with closing(ProgressBar(settings.lang)) as bar:
        found = search_sets(settings, sets, question, args.limit or PASSAGES, bar)
    if args.json:
        print(dump_json([{"path": storable(f.path), "location": f.location, "text": f.text} for f in found]))
        return
    style = Style(sys.stdout)
    rows = [draw_passage(storable(f.path), f.location, f.text, style) for f in found]
    print_rows(rows, None, _NOTHING, settings)


def _facts(documents: DocumentSet) -> dict[str, object]:
    files, passages = with_index(documents, Index.size)
    return {
        "name": documents.name,
        "paths": [*map(storable, documents.paths)],
        "files": files,
        "passages": passages,
    }


def _size(documents: DocumentSet) -> Phrase:
    files, passages = with_index(documents, Index.size)
    return Phrase(
        f"{documents.name}: {count(files, 'file')}, {count(passages, 'passage')}.",
        f"{documents.name}: ファイル {files:,} 件、文章 {passages:,} 件。",
    )


def _left_out(reasons: Counter[Phrase]) -> Phrase:
    if not reasons:
        return Phrase("", "")
    en = ", ".join(f"{reason.en} ({number:,})" for reason, number in reasons.most_common())
    ja = "、".join(f"{reason.ja} {number:,} 件" for reason, number in reasons.most_common())
    return Phrase(f" Left out: {en}.", f"除外: {ja}。")


def _absolute(typed: str) -> Path:
    """Links stay links, so that a set follows one that is pointed elsewhere."""
    path = as_saved(typed).absolute()
    return path.resolve() if ".." in path.parts else path


def _shown(path: str) -> str:
    return one_line(storable(path), 1000)
