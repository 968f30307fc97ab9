"""Loaded by the tests and by every process that they start: only this machine can be reached."""

import sys

_LOCAL = ("127.0.0.1", "::1", "localhost", "0.0.0.0", "", None)


def _refuse_other_hosts(event, args):
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in _LOCAL:
        raise ConnectionRefusedError(f"The tests may not reach {host}")


sys.addaudithook(_refuse_other_hosts)
