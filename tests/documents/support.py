import json
from pathlib import Path

from chatbot.cli import commands
from chatbot.cli.parser import build_parser
from chatbot.settings import load_settings


class Shelf:
    """A folder of documents, and `chatbot docs` in this process."""

    def __init__(self, env, folder, capsys):
        self.env, self.folder, self._capsys = env, folder, capsys
        self.index = Path(env["CHATBOT_HOME"], "documents/notes.sqlite")
        self.remarks = ""  # The last command's standard error.

    @property
    def settings(self):
        return load_settings(environ=self.env)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def docs(self, *words):
        argv = ["docs", *map(str, words)]
        try:
            assert commands.load("docs").run(self.settings, build_parser("en", argv).parse_args(argv)) == 0
        finally:
            output, self.remarks = self._capsys.readouterr()
        return output

    def add(self, files):
        for name, content in files.items():
            self.write(name, content)
        return self.docs("add", "notes", self.folder)

    def search(self, text, sets="notes"):
        return json.loads(self.docs("search", sets, text, "--json"))

    def names(self, text, sets="notes"):
        return [Path(found["path"]).name for found in self.search(text, sets)]
