"""`chatbot serve`: the web server."""

from argparse import Namespace

from chatbot.cli.arguments import arg, flag
from chatbot.extras import require_extra
from chatbot.phrases import Phrase
from chatbot.settings import Settings

SUMMARY = Phrase("chat in a browser", "ブラウザでチャットする")
ARGUMENTS = [
    arg("--host", "by default 127.0.0.1", "省略時は 127.0.0.1", default="127.0.0.1"),
    arg("--port", "by default 8002", "省略時は 8002", type=int, default=8002),
    flag("--public", "anonymous visitors, under the guard", "匿名の訪問者に公開する（ガード付き）"),
    arg(
        "--allow-origin",
        "a site that may call the API",
        "API の呼び出しを許すサイト",
        action="append",
        default=[],
        metavar="URL",
    ),
]


def run(settings: Settings, args: Namespace) -> int:
    require_extra("web", "fastapi")
    from chatbot.cli.opening import open_bot
    from chatbot.web.server import run_serve

    return run_serve(settings, args, open_bot)
