"""The ways in which a server fails that call for different handling."""

from chatbot.phrases import Problem


class InDoubt(Problem):
    """Nothing tells whether the server carried out the request."""


class Lost(InDoubt):
    """The connection is gone, so the next request needs a new one."""


class Stalled(Lost):
    """The server is there, and does not answer."""


def blame(server: str, problem: Problem) -> Problem:
    """The same problem, under the server's name."""
    en, ja = problem.phrase
    return type(problem)(f"MCP server {server}: {en}", f"MCP サーバー {server}: {ja}")
