"""Makes a loopback server seem far away: HTTPS, over a link with a round trip of 100 ms."""

import asyncio
import ssl
import threading
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

import trustme

ROUND_TRIP = 0.1
_HOST = "127.0.0.1"


class DistantLink:
    """Bytes are delayed before TLS is undone, so that its handshake pays for the distance too."""

    def __init__(self, folder: Path) -> None:
        authority = trustme.CA()
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(_HOST).configure_cert(self._tls)
        # With the system's own certificates, since loading them is part of a client's wait.
        system = ssl.get_default_verify_paths().cafile
        bundle = folder / "certificates.pem"
        bundle.write_bytes((Path(system).read_bytes() if system else b"") + authority.cert_pem.bytes())
        self.env = {"SSL_CERT_FILE": str(bundle)}
        self._loop = asyncio.new_event_loop()
        self._servers: list[asyncio.Server] = []
        self._relays: set[asyncio.Task[Any]] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.hang_up()
        for server in self._servers:
            self._loop.call_soon_threadsafe(server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def to(self, port: int) -> str:
        """The URL at which the server on this port is far away."""
        secure = self._listen(port, 0, ssl=self._tls)
        return f"https://{_HOST}:{self._listen(secure, ROUND_TRIP)}"

    def hang_up(self) -> None:
        """Close every connection, as servers do with idle ones."""

        async def close() -> None:
            for relay in self._relays:
                relay.cancel()
            await asyncio.gather(*self._relays)

        self._run(close())

    def _run(self, action: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(action, self._loop).result()

    def _listen(self, onward: int, round_trip: float, **options: Any) -> int:
        relay = partial(self._relay, onward, round_trip)
        self._servers.append(self._run(asyncio.start_server(relay, _HOST, 0, **options)))
        return self._servers[-1].sockets[0].getsockname()[1]

    async def _relay(
        self, onward: int, round_trip: float, heard: asyncio.StreamReader, reply: asyncio.StreamWriter
    ) -> None:
        self._relays.add(task := asyncio.current_task())
        writers = [reply]
        try:
            with suppress(asyncio.CancelledError, OSError):
                # The kernel has accepted at once. Far away, TCP's handshake would hold the first bytes this long.
                await asyncio.sleep(round_trip)
                answered, forward = await asyncio.open_connection(_HOST, onward)
                writers.append(forward)
                await asyncio.gather(
                    _carry(heard, forward, round_trip / 2), _carry(answered, reply, round_trip / 2)
                )
        finally:
            self._relays.discard(task)
            for writer in writers:
                writer.close()


async def _carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    """Each piece arrives `delay` after it was sent, however many are on their way."""
    now, under_way = asyncio.get_running_loop().time, asyncio.Queue[tuple[float, bytes]]()

    async def take() -> None:
        with suppress(OSError):
            while data := await source.read(1 << 16):
                under_way.put_nowait((now() + delay, data))
        under_way.put_nowait((now() + delay, b""))

    async def deliver() -> None:
        while not sink.is_closing():
            due, data = await under_way.get()
            await asyncio.sleep(due - now())
            if data:
                sink.write(data)
            else:
                sink.close()

    await asyncio.gather(take(), deliver())
