"""`chatbot backup`: a whole copy of the database, as a SQLite file."""

from argparse import Namespace
from contextlib import closing
from pathlib import Path

from chatbot.cli.arguments import arg, flag
from chatbot.cli.migrating import opened_store
from chatbot.cli.signals import exiting_on_signals
from chatbot.events import dump_json
from chatbot.phrases import Phrase, UsageProblem
from chatbot.plaintext import one_line
from chatbot.settings import Settings
from chatbot.store.copying import copy_postgres
from chatbot.store.database import Database
from chatbot.store.sqlite import Sqlite
from chatbot.transfer.target import Target

SUMMARY = Phrase("copy the database, even while chats run", "データベースを複製する（会話中でも可）")
ARGUMENTS = [
    arg(
        "file", "the copy, which --db opens", "複製先のファイル（--db で開けます）", type=Path, metavar="FILE"
    ),
    flag("--force", "overwrite the file", "ファイルを上書きする"),
]


def run(settings: Settings, args: Namespace) -> int:
    path: Path = args.file
    name = one_line(str(path), 400)
    # Opening would create it, and an empty backup might then replace a good one.
    if "://" not in settings.db and not Path(settings.db).exists():
        raise UsageProblem(
            "There is no database to back up yet. Check --db and CHATBOT_DB.",
            "バックアップするデータベースがまだありません。--db と CHATBOT_DB を確認してください。",
        )
    with (
        opened_store(settings) as store,
        exiting_on_signals(),
        Target(path, store, "backup", overwrite=args.force).draft_path() as draft,
    ):
        if Path(f"{path.resolve()}-wal").exists():  # SQLite would lay that log over the new file.
            raise UsageProblem(
                f"{name} is open in another program, or {name}-wal was left by one. Name a new file.",
                f"{name} は使用中か、{name}-wal が残っています。新しいファイル名を指定してください。",
            )
        threads = _copy(store.db, draft)
    done = Phrase(
        f"Backed up {threads:,} thread{'s' * (threads != 1)} to {name}. `chatbot --db {name}` opens it.",
        f"{threads:,} 件のスレッドを {name} にバックアップしました。`chatbot --db {name}` で開けます。",
    )
    print(dump_json({"file": str(path), "threads": threads}) if args.json else done.say(settings.lang))
    return 0


def _copy(db: Database, draft: Path) -> int:
    """Returns the number of threads in the copy."""
    checkpoints = None
    if isinstance(db, Sqlite):
        db.copy_to(draft)
    else:
        checkpoints = copy_postgres(db, draft)
    with closing(Sqlite(draft)) as copy:
        if checkpoints:
            from chatbot.engine.copying import copy_checkpoints

            copy_checkpoints(db, copy, checkpoints)
        copy.seal()
        threads: int = copy.query("SELECT count(*) FROM threads")[0][0]
    return threads
