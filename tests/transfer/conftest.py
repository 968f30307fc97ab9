import json
from contextlib import closing

import pytest

from chatbot import cli
from chatbot.cli import commands
from chatbot.settings import load_settings
from chatbot.store import open_store


class Transfer:
    """The four commands, from their real arguments, in this process."""

    def __init__(self, env, folder, capsys):
        self.env, self.folder, self._capsys = env, folder, capsys
        self.out = self.err = ""

    def run(self, *argv, **env):
        args = cli.build_parser("en").parse_args([*map(str, argv)])
        self._capsys.readouterr()
        status = commands.load(args.command).run(load_settings(environ=self.env | env), args)
        self.out, self.err = self._capsys.readouterr()
        return status

    def write(self, content, name="in.json"):
        path = self.folder / name
        text = content if isinstance(content, str) else json.dumps(content)
        path.write_text(text, encoding="utf-8")
        return path

    def load(self, path, status=0, **env):
        """Import a file, and give the report's threads."""
        assert self.run("import", path, "--json", **env) == status, self.err
        return json.loads(self.out)["threads"]

    def dump(self, *thread, **env):
        assert self.run("export", *thread, "--json", **env) == 0
        return self.out

    def branches(self, thread, **env):
        """The words on each branch, and the number of the current one."""
        with closing(open_store(load_settings(environ=self.env | env))) as store:
            paths = [store.messages.path(branch.head) for branch in store.threads.branches(thread)]
            return [[m.content for m in path if m.visible] for path in paths], store.threads.get(
                thread
            ).branch


@pytest.fixture
def files(env, tmp_path, capsys):
    return Transfer(env, tmp_path, capsys)
