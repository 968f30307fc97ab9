"""`chatbot models`: the models of every configured provider."""

import sys
from argparse import Namespace
from contextlib import suppress

from chatbot.cli.arguments import Argument, arg
from chatbot.events import dump_json
from chatbot.phrases import Phrase, Problem
from chatbot.plaintext import fold, printable
from chatbot.redaction import redact
from chatbot.settings import Settings

SUMMARY = Phrase("list the models of every configured provider", "設定済みの全プロバイダーのモデルを一覧する")
ARGUMENTS: list[Argument] = [
    arg(
        "text",
        "only the names that hold this text",
        "この文字列を含む名前だけを表示する",
        nargs="?",
        metavar="TEXT",
    )
]

_DEFAULT = Phrase("default", "既定")
_NO_PROVIDER = Phrase(
    "No provider is configured. `chatbot setup` adds one.",
    "プロバイダーが設定されていません。`chatbot setup` で追加できます。",
)


def run(settings: Settings, args: Namespace) -> int:
    from chatbot.providers import choose_model
    from chatbot.providers.listing import list_all
    from chatbot.providers.named import read_config

    listings, default, own = list_all(settings), "", read_config(settings).models
    windows = {
        f"{each.provider.name}:{name}": window for each in listings for name, window in each.models.items()
    }
    with suppress(Problem):
        windows.setdefault(default := choose_model(settings).spec, None)
    windows.setdefault("builtin", None)
    rows = [
        {
            "model": spec,
            "provider": spec.partition(":")[0],
            "default": spec == default,
            "context_tokens": own.get(spec, {}).get("context_tokens", window),
        }
        for spec, window in windows.items()
        if fold(args.text or "") in fold(spec)
    ]
    if args.json:
        print(dump_json(rows))
    else:
        for row in rows:
            print(f"{row['model']}  ({_DEFAULT.say(settings.lang)})" if row["default"] else row["model"])
    for each in listings:
        if each.fault:
            print(
                printable(redact(f"{each.provider.name}: {each.fault.say(settings.lang)}", settings)),
                file=sys.stderr,
            )
    if not listings:
        print(_NO_PROVIDER.say(settings.lang), file=sys.stderr)
    return 1 if listings and all(each.fault for each in listings) else 0
