"""A real PostgreSQL server in a temporary folder, on a free port of 127.0.0.1."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

PASSWORD = "loopback-secret"


def find_programs():
    """The folder that holds initdb, or None if PostgreSQL or its driver is not installed."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb and find_spec("psycopg") else None


class PostgresServer:
    """Use it in a `with` block. Only a `durable` one syncs to disk, as a benchmark needs."""

    def __init__(self, durable=False):
        self._programs = find_programs()
        self._durable = durable
        self._numbers = itertools.count(1)
        self._process = None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="chatbot-postgres-"))
        self._launch = {"cwd": self._folder, **_account()}
        try:
            (self._folder / "password").write_text(PASSWORD)
            if "user" in self._launch:
                for path in (self._folder, self._folder / "password"):
                    shutil.chown(path, self._launch["user"])
            options = ["-Ddata", "-Uchatbot", "-EUTF8", "--no-locale", "--no-sync", "-Apassword"]
            self._run("initdb", *options, "--pwfile=password")
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop(crash=True)
        shutil.rmtree(self._folder)

    def url(self, name):
        return f"postgresql://chatbot:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def fresh(self, options=""):
        """The URL of a new, empty database."""
        name = f"test_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def drop(self, url):
        self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def execute(self, sql, url=None):
        import psycopg

        with psycopg.connect(url or self.url("postgres"), autocommit=True, connect_timeout=30) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def start(self):
        import psycopg

        options = ["-Ddata", "-h127.0.0.1", f"-p{self.port}", "--unix_socket_directories="]
        options += [] if self._durable else ["--fsync=off"]
        log = self._folder / "log"
        with log.open("a") as output:
            self._process = subprocess.Popen(
                [self._programs / "postgres", *options], stdout=output, stderr=output, **self._launch
            )
        deadline = time.monotonic() + 90
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError):
                self.execute("SELECT 1")
                return
            time.sleep(0.05)
        raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")

    def stop(self, crash=False):
        if self._process:
            self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._process.wait(90)
            self._process = None

    def restart(self, crash=False):
        self.stop(crash)
        self.start()

    def _run(self, program, *args):
        done = subprocess.run(
            [self._programs / program, *args], capture_output=True, text=True, timeout=180, **self._launch
        )
        if done.returncode:
            raise RuntimeError(done.stderr)


def _account():
    """PostgreSQL refuses to run as root."""
    if os.name != "posix" or os.geteuid():
        return {}
    import pwd

    accounts = {account.pw_name: account for account in pwd.getpwall()}
    account = accounts.get("postgres") or accounts["nobody"]
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
