"""Reading a file's bytes, within a limit."""

import stat
from pathlib import Path

from chatbot.files.refusals import MOST_FILE_BYTES, check_size, empty, refusal


def read_bytes(
    path: Path, most: int = MOST_FILE_BYTES, *, first: int | None = None, pipe: bool = False
) -> bytes:
    """An ordinary file of at most `most` bytes, or its `first` few. A pipe is waited for only if `pipe` is set."""
    name = str(path)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise refusal(
                name, "is a folder. Name a file in it.", "はフォルダです。中のファイルを指定してください。"
            )
        if not (stat.S_ISREG(status.st_mode) or (pipe and stat.S_ISFIFO(status.st_mode))):
            raise refusal(
                name,
                "is a device or a pipe. Save its content to a file first.",
                "はデバイスかパイプです。内容をファイルに保存してから指定してください。",
            )
        check_size(name, status.st_size, most)
        with path.open("rb") as file:
            data = file.read(first or (most + 1 if stat.S_ISFIFO(status.st_mode) else status.st_size))
    except FileNotFoundError, ValueError:
        raise refusal(
            name, "does not exist. Check the path.", "が見つかりません。パスを確認してください。"
        ) from None
    except OSError as error:
        raise refusal(
            name, f"cannot be read: {error.strerror}.", f"を読み込めません（{error.strerror}）。"
        ) from error
    check_size(name, len(data), most)
    if not data:
        raise empty(name)
    return data
