"""Starting and stopping `chatbot serve`."""

import asyncio
import logging
import os
import signal
import socket
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from chatbot.conversation import Chatbot
from chatbot.phrases import Phrase, Problem, UsageProblem
from chatbot.plaintext import fold, one_line
from chatbot.providers import choose_model
from chatbot.settings import Settings
from chatbot.web.app import build_app
from chatbot.web.caller import log
from chatbot.web.policy import Policy, read_policy, url_host
from chatbot.web.turns import Turns

_GRACE_SECONDS = 1


def run_serve(settings: Settings, args: Namespace, open_bot: Callable[[Settings], Chatbot]) -> int:
    settings.check()
    host = fold(args.host).strip().strip("[]")
    policy = read_policy(settings, host, args.public, args.allow_origin)
    choose_model(settings)  # A missing key is named now, and not at the first message.
    with _listen(host, args.port) as listener:
        _log_to_stderr()
        # uvicorn raises the signal again once it has stopped; by default that would skip the closing.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        asyncio.run(_serve(open_bot(settings), policy, listener))
    return 0


async def _serve(bot: Chatbot, policy: Policy, listener: socket.socket) -> None:
    async with bot:
        server = _Server(bot, policy)
        bot.thread(public=True).preload()
        _announce(bot.settings, policy, listener)
        await server.serve([listener])


class _Server(uvicorn.Server):
    def __init__(self, bot: Chatbot, policy: Policy) -> None:
        self._turns = Turns(policy.most_turns)
        proxies = bot.settings.get("CHATBOT_TRUSTED_PROXIES")
        config = uvicorn.Config(
            _quiet_when_cancelled(build_app(bot, policy, self._turns)),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,  # A path holds a thread's ID, which is a visitor's only key.
            server_header=False,
            proxy_headers=bool(proxies),  # Otherwise a caller could name itself out of its rate limit.
            forwarded_allow_ips=proxies,
            timeout_graceful_shutdown=2 * _GRACE_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        await self._turns.stop_all()  # First, so that each stream still ends with its `done`.
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        """Whoever is still sending or reading is treated as having left."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def _quiet_when_cancelled(app: ASGIApp) -> ASGIApp:
    """uvicorn cancels the requests that outlast its shutdown, and would print a traceback for each."""

    async def quiet(scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(asyncio.CancelledError):
            await app(scope, receive, send)

    return quiet


def _listen(host: str, port: int) -> socket.socket:
    if not host or not 0 <= port <= 65535:
        raise UsageProblem(
            "--host takes an address, and --port a number from 0 to 65535.",
            "--host にはアドレスを、--port には 0〜65535 の数を指定してください。",
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        place = f"{one_line(url_host(host), 60)}:{port}"
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Problem(
            f"Cannot listen on {place}: {cause}. Choose another --port or --host.",
            f"{place} で待ち受けできません（{cause}）。--port か --host を変えてください。",
        ) from None
    # Connections inherit it. Without it, the second write of a reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    log.propagate = False


def _announce(settings: Settings, policy: Policy, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://{url_host(reachable)}:{port}/"
    if policy.public:
        note = Phrase(
            "Public: anyone who can reach this port may ask about the weather and dates.",
            "公開モード: このポートに接続できる人は誰でも天気と日付を質問できます。",
        )
    elif settings.get("CHATBOT_TOKEN"):
        note = Phrase("The page asks for CHATBOT_TOKEN.", "ページで CHATBOT_TOKEN の値を入力してください。")
    else:
        url += f"#token={policy.token}"  # A browser sends a fragment to no server, proxy or other site.
        note = Phrase(
            "Whoever has this link can read your threads.", "このリンクを知っている人はスレッドを読めます。"
        )
    lines = [Phrase(f"Serving at {url}", f"起動しました: {url}"), note]
    if not policy.public and not ip_address(host).is_loopback:
        lines.append(
            Phrase(
                "Other machines can connect, and plain HTTP does not hide the token. Put HTTPS in front.",
                "他のマシンからも接続できます。HTTP ではトークンが暗号化されないため、HTTPS を経由させてください。",
            )
        )
    lines.append(Phrase("Ctrl-C stops the server.", "Ctrl-C で停止します。"))
    print(*(line.say(settings.lang) for line in lines), sep="\n", flush=True)
