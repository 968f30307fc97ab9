"""Score and time the search in documents: python -m benchmarks.retrieval RETRIEVAL.json [PART…]

The file holds articles and questions by language (see docs/documents.md). `recall` saves each article as a
file and asks every question. `scale` times whole processes on a large folder that is made of the articles'
sentences. `aichat` indexes such a folder with embeddings and answers from it, beside aichat's RAG.
"""

import argparse
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from benchmarks import clients, rig
from benchmarks.finding import llm_logs
from benchmarks.rig import CHATBOT, Env, Rig, Row
from chatbot.files.index.search import search_sets
from chatbot.files.index.sets import named_set
from chatbot.settings import load_settings
from chatbot.terminal.progress_bar import ProgressBar
from tests.servers import model
from tests.servers.loopback import LoopbackServer, Reply, Request

PARTS = ("recall", "scale", "aichat")
RECALL_TARGETS = {"ja": 0.95, "en": 0.98}
PARAGRAPHS_A_FILE = 10
PARAGRAPH_CHARACTERS = {"ja": 260, "en": 1000}  # Two do not fit in one passage.
DIMENSIONS = 384
Corpus = dict[str, Any]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def cost(argv: Sequence[str], env: Env) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(
        argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(argv)} failed.")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, output)


def measure_recall(bench: Rig, corpus: Corpus) -> Iterator[Row]:
    """Files are numbered, so that a title gives nothing away. A hit is of the right article, and holds the answer."""
    settings = load_settings(environ=bench.fresh())
    for lang, target in RECALL_TARGETS.items():
        articles, questions = corpus[lang]["articles"], corpus[lang]["questions"]
        (folder := bench.folder / lang).mkdir()
        titles = {str(folder / f"{number}.txt"): title for number, title in enumerate(articles)}
        for path, title in titles.items():
            Path(path).write_text(articles[title], encoding="utf-8")
            os.utime(path, (0, 0))
        sets = [named_set(settings, lang).with_paths([str(folder)])]
        found = [search_sets(settings, sets, each["question"], 5, ProgressBar("en")) for each in questions]
        ours = recall(questions, [[(titles[each.path], each.text) for each in five] for five in found])
        longest = max(len(each.text) for five in found for each in five)
        yield f"recall@5, {lang}", f"{ours:.3f}", f"≥ {target}", "met" if ours >= target else "missed"
        yield "  FTS5 trigrams, by paragraph", f"{recall(questions, [*by_trigrams(articles, questions)]):.3f}"
        yield "  longest passage, characters", f"{longest:,}", *rig.at_most(longest, 2999)


def recall(questions: list[dict[str, str]], results: list[list[tuple[str, str]]]) -> float:
    hits = [
        any(title == each["article"] and each["answer"] in text for title, text in five)
        for each, five in zip(questions, results, strict=True)
    ]
    return sum(hits) / len(hits)


def by_trigrams(articles: dict[str, str], questions: list[dict[str, str]]) -> Iterator[list[tuple[str, str]]]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5 (title UNINDEXED, text, tokenize = 'trigram')")
        rows = [(title, paragraph) for title, text in articles.items() for paragraph in text.split("\n\n")]
        db.executemany("INSERT INTO t VALUES (?, ?)", rows)
        for each in questions:
            text = each["question"].replace('"', " ")
            query = " OR ".join({f'"{text[at : at + 3]}"' for at in range(len(text) - 2)})
            yield db.execute("SELECT * FROM t WHERE t MATCH ? ORDER BY rank LIMIT 5", (query,)).fetchall()


def write_folder(folder: Path, corpus: Corpus, files: int) -> Path:
    """Every other file is Japanese."""
    chance = random.Random(0)
    sentences = {
        lang: [
            s for text in corpus[lang]["articles"].values() for s in re.findall(r"[^。.\n]{9,200}[。.]", text)
        ]
        for lang in RECALL_TARGETS
    }

    def paragraph(lang: str) -> str:
        text = ""
        while len(text) < PARAGRAPH_CHARACTERS[lang]:
            text += chance.choice(sentences[lang])
        return text

    for number in range(files):
        path = folder / str(number // 100) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        paragraphs = [paragraph("ja" if number % 2 else "en") for _ in range(PARAGRAPHS_A_FILE)]
        path.write_text("\n\n".join(paragraphs), encoding="utf-8")
        os.utime(path, (0, 0))
    return folder


def measure_scale(bench: Rig, corpus: Corpus, folder: Path, args: argparse.Namespace) -> Iterator[Row]:
    env = bench.fresh()
    indexing = cost([*CHATBOT, "docs", "add", "large", str(folder), "--json"], env)
    facts, on_disk = (
        json.loads(indexing.output),
        Path(env["CHATBOT_HOME"], "documents/large.sqlite").stat().st_size / 1e6,
    )
    title = f"index {facts['passages']:,} passages in {facts['files']:,} files"
    yield (
        title,
        f"{indexing.seconds:.1f} s ({indexing.cpu_seconds:.1f} s of CPU)",
        *rig.at_most(indexing.seconds, 30, " s"),
    )
    yield "  peak memory", f"{indexing.megabytes:.0f} MB", *rig.at_most(indexing.megabytes, 300, " MB")
    yield "  on disk", f"{on_disk:.0f} MB", *rig.at_most(on_disk, 300, " MB")

    def searcher(lang: str) -> Any:
        questions = iter(corpus[lang]["questions"])
        return lambda: rig.run([*CHATBOT, "docs", "search", "large", next(questions)["question"]], env)[0]

    timers = {"llm": llm_logs(bench, args.cache), **{lang: searcher(lang) for lang in RECALL_TARGETS}}
    seconds = rig.interleaved(timers, args.rounds)
    yield "llm logs -n 1", rig.ms(seconds["llm"])
    for lang in RECALL_TARGETS:
        ratio = seconds[lang] / seconds["llm"]
        yield f"docs search, {lang}", f"{rig.ms(seconds[lang])}, {ratio:.2f}x", *rig.at_most(ratio, 0.5, "x")


class InstantEmbeddings(LoopbackServer):
    """Joins each vector from four ready-made quarters, so that its own time hardly counts."""

    def __init__(self) -> None:
        super().__init__()
        chance = random.Random(0)
        self._quarters = [
            ",".join(f"{chance.gauss(0, 0.05):.8f}" for _ in range(DIMENSIONS // 4)) for _ in range(256)
        ]

    def handle(self, request: Request) -> Reply:
        self.requests.clear()
        picks = [zlib.crc32(text.encode()).to_bytes(4) for text in request.json["input"]]
        vectors = [",".join(self._quarters[byte] for byte in pick) for pick in picks]
        rows = ",".join(f'{{"index":{at},"embedding":[{vector}]}}' for at, vector in enumerate(vectors))
        return Reply(f'{{"data":[{rows}]}}', headers={"Content-Type": "application/json"})


def measure_aichat(bench: Rig, corpus: Corpus, folder: Path, args: argparse.Namespace) -> Iterator[Row]:
    """Both send batches of 32 passages, of about the same size, and then give the model the best five."""
    question, chat_url = corpus["en"]["questions"][0]["question"], f"{bench.model.url}/v1"
    with InstantEmbeddings() as embeddings:
        url, env = f"{embeddings.url}/v1", bench.fresh()
        env |= {
            "CHATBOT_EMBEDDING_MODEL": "llamacpp:embed",
            "LLAMACPP_BASE_URL": url,
            "CHATBOT_CONTEXT_TOKENS": "32000",
        }
        bench.model.responder = _search_then_answer
        ours = [
            cost([*CHATBOT, "docs", "add", "large", str(folder)], env),
            cost([*CHATBOT, "ask", "--docs", "large", question], env),
        ]
        aichat, home = clients.aichat(clients.Installer(args.cache)), bench.folder / "aichat"
        (home / "rags").mkdir(parents=True)
        env = aichat.environment(home, chat_url)
        config = json.loads((home / "config.yaml").read_text())
        config["clients"][0]["api_key"] = bench.model.key = model.KEY
        models = [{"name": "embed", "type": "embedding", "max_batch_size": 32}]
        config["clients"].append(
            {"type": "openai-compatible", "name": "vectors", "api_base": url, "models": models}
        )
        (home / "config.yaml").write_text(json.dumps(config))
        # An empty RAG, as aichat's own dialogue would start it.
        empty = {"embedding_model": "vectors:embed", "chunk_size": 1000, "chunk_overlap": 0, "top_k": 5}
        empty |= {
            "batch_size": 32,
            "next_file_id": 0,
            "document_paths": [str(folder)],
            "files": {},
            "vectors": {},
        }
        (home / "rags/large.yaml").write_text(json.dumps(empty))
        theirs = [
            cost([*aichat.ask, "--rag", "large", "--rebuild-rag"], env),
            cost([*aichat.ask, "--rag", "large", question], env),
        ]
    for step, us, them in zip(("index with embeddings", "answer"), ours, theirs, strict=True):
        ratio = us.seconds / them.seconds
        yield f"{step}: aichat", _described(them)
        yield "  chatbot", f"{_described(us)}, {ratio:.2f}x", *rig.at_most(ratio, 0.5, "x")


def _search_then_answer(messages: list[dict[str, Any]], body: dict[str, Any]) -> model.Reply:
    if body.get("tools") and messages[-1]["role"] == "user":
        return model.Reply(calls=[("search_docs", {"query": messages[-1]["content"]})])
    if len(json.dumps(messages)) < 2000:
        return model.Reply(status=400, message="No passages were sent.")
    return model.Reply("The answer [1].")


def _described(each: Cost) -> str:
    return f"{each.seconds:.1f} s ({each.cpu_seconds:.1f} s of CPU, {each.megabytes:.0f} MB)"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--files", type=int, default=5_000)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument(
        "--cache", type=Path, default=user_cache_path("chatbot-peers"), help="for llm and aichat"
    )
    args = parser.parse_args()
    if set(args.parts) - set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    corpus = json.loads(args.corpus.read_bytes())
    rows: list[Row] = []
    with rig.set_up("sqlite") as bench:
        if "recall" in args.parts:
            rows += measure_recall(bench, corpus)
        if set(args.parts) != {"recall"}:
            folder = write_folder(bench.folder / "large", corpus, args.files)
        if "scale" in args.parts:
            rows += measure_scale(bench, corpus, folder, args)
        if "aichat" in args.parts:
            rows += measure_aichat(bench, corpus, folder, args)
    return rig.report(("Measure", "Figure", "Target", "Result"), rows)


if __name__ == "__main__":
    sys.exit(main())
