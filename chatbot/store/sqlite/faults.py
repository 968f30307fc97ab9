"""SQLite's errors, as words that give the cause and the fix."""

import sqlite3

from chatbot.phrases import Phrase

DAMAGED = Phrase(
    "is damaged, or is not a database. Restore a backup, or choose another file with --db.",
    "は壊れているか、データベースではありません。バックアップから戻すか、--db で別のファイルを指定してください。",
)
CAUSES = {
    sqlite3.SQLITE_FULL: Phrase(
        "cannot grow: the disk is full. Free some space and try again.",
        "に書き込めません。ディスクが一杯です。空きを作ってからやり直してください。",
    ),
    sqlite3.SQLITE_IOERR: Phrase(
        "cannot be written: the disk is full or failing. Free some space and try again.",
        "に書き込めません。ディスクが一杯か、故障しています。空きを作ってからやり直してください。",
    ),
    sqlite3.SQLITE_READONLY: Phrase(
        "is read-only. Make it and its folder writable, or choose another file with --db.",
        "は読み取り専用です。ファイルとフォルダを書き込み可能にするか、--db で別のファイルを指定してください。",
    ),
    sqlite3.SQLITE_CANTOPEN: Phrase(
        "cannot be opened. Check that it is a file, and that neither it nor its folder is read-only.",
        "を開けません。ファイルであること、フォルダも含め読み取り専用でないことを確認してください。",
    ),
    sqlite3.SQLITE_BUSY: Phrase(
        "is locked by another program. Close that program and try again.",
        "は別のプログラムがロックしています。そのプログラムを閉じてからやり直してください。",
    ),
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}


def code_of(error: sqlite3.Error) -> int:
    """The primary result code, such as SQLITE_IOERR for SQLITE_IOERR_SHMSIZE."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def cause_of(error: sqlite3.Error | OSError) -> Phrase:
    """The end of a sentence that begins with the database's name."""
    if isinstance(error, sqlite3.Error):
        return CAUSES.get(code_of(error)) or Phrase(f"failed: {error}", f"でエラー: {error}")
    return Phrase(
        f"cannot be written: {error.strerror}. Fix that, or choose another file with --db.",
        f"に書き込めません（{error.strerror}）。原因を取り除くか、--db で別のファイルを指定してください。",
    )
