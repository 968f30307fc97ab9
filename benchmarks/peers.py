"""This product beside llm and aichat, on a pseudo-terminal: python -m benchmarks.peers

One loopback model sends every answer at once, in 20-character chunks. The distant rows reach it over TLS and
a 100 ms round trip. Questions are 100 B and answers 1 KB, except the long ones, which mix English, Japanese,
lists, code and tables. Each start has a home that one untimed question has set up. The clients take turns,
and each figure is a median. The clients are installed on first use: this product and llm with pip, on the same
Python, and aichat from conda-forge with micromamba. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks import rig
from benchmarks.clients import AICHAT_VERSION, CLIENTS, LLM_VERSION, Client, Installer, chatbot
from benchmarks.contender import Contender, InstantModel
from benchmarks.link import DistantLink
from benchmarks.measures import LAZY_ASK_LIMIT, MEASURES, PEERS, Measure

Medians = dict[str, float]  # By client.


def take(measure: Measure, clients: dict[str, Client], repeats: int) -> Medians:
    print(measure.title, end="… ", file=sys.stderr, flush=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="chatbot-benchmark-")))
        model = stack.enter_context(InstantModel())
        timers = {}
        for name, client in clients.items():
            if measure.against or name not in PEERS:
                home = Path(tempfile.mkdtemp(dir=folder))
                link = stack.enter_context(DistantLink(home)) if measure.distant else None
                timers[name] = measure.set_up(Contender(client, model, home, link), stack)
        medians = rig.interleaved(timers, repeats)
    print(*(f"{name} {measure.shown(got)}" for name, got in medians.items()), sep=", ", file=sys.stderr)
    return medians


def verdict(name: str, medians: dict[str, Medians]) -> rig.Row:
    """The cells for ratio, target and result. Without all the figures that it needs there is no result."""
    measure, row = MEASURES[name], medians[name]
    if measure.base:
        unit, base = measure.base
        base = medians.get(base, {}).get("chatbot", 0) if isinstance(base, str) else base
    else:
        unit = "the faster peer" if len(measure.against) > 1 else measure.against[0]
        base = min(row.get(peer, 0) for peer in measure.against)
    if "chatbot" not in row or not base:
        return "", "", ""
    ratio = row["chatbot"] / base
    return f"{ratio:.2f}x {unit}", *(rig.at_most(ratio, measure.limit, "x") if measure.limit else ("", ""))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=list(CLIENTS))
    parser.add_argument("--baseline", type=Path, help="another checkout, which takes its turn too")
    parser.add_argument("--python", default=sys.executable, help="the one that runs this product and llm")
    parser.add_argument("--repeats", type=int, default=7, help="default: %(default)s")
    parser.add_argument(
        "--cache",
        type=Path,
        default=user_cache_path("chatbot-peers"),
        help="for the clients (default: %(default)s)",
    )
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    if args.baseline and not (args.baseline / "chatbot").is_dir():
        parser.error("--baseline must be a checkout of this project")

    installer = Installer(args.cache.resolve(), args.python)
    if installer.version >= (3, 15):
        MEASURES["ask"] = replace(MEASURES["ask"], limit=LAZY_ASK_LIMIT)
    clients = {name: CLIENTS[name](installer) for name in args.clients}
    if args.baseline:
        clients["baseline"] = chatbot(installer, args.baseline.resolve())
    medians = {row: take(MEASURES[row], clients, args.repeats) for row in args.rows}
    rows = [
        [
            MEASURES[row].title,
            *(MEASURES[row].shown(got[name]) if name in got else "" for name in clients),
            *verdict(row, medians),
            *([f"{got['chatbot'] / got['baseline']:.2f}x"] if {"chatbot", "baseline"} <= got.keys() else []),
        ]
        for row, got in medians.items()
    ]
    python = ".".join(map(str, installer.version))
    print(f"Python {python}, llm {LLM_VERSION}, aichat {AICHAT_VERSION}; medians of {args.repeats}.\n")
    return rig.report(
        ["", *clients, "Ratio", "Target", "Result", *["To baseline"] * bool(args.baseline)], rows
    )


if __name__ == "__main__":
    sys.exit(main())
