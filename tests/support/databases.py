"""SQL databases of the test's own: a SQLite file, or a database on a real PostgreSQL server on loopback.

Both have a JDBC `uri`, the catalog `options` that reach them, and `query`, which gives rows of text.
"""

import contextlib
import itertools
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

from support import need
from support.minio import free_port

USER = "cenote"
PASSWORD = "open&sesame"
NOBODY = 65534


class Sqlite:
    kind = "sqlite"

    def __init__(self, path):
        self.path = path
        self.uri = f"jdbc:sqlite:{path}"
        self.options = {"metastore": "jdbc", "uri": self.uri}

    def query(self, statement):
        with contextlib.closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as connection:
            return [tuple("" if cell is None else str(cell) for cell in row) for row in connection.execute(statement)]

    def seconds_ago(self, seconds):
        return f"datetime('now', '-{seconds} seconds')"


class Postgresql:
    kind = "postgresql"

    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.uri = f"jdbc:postgresql://127.0.0.1:{server.port}/{name}"
        self.options = {"metastore": "jdbc", "uri": self.uri, "jdbc.user": USER, "jdbc.password": PASSWORD}

    def query(self, statement):
        command = [self.server.programs / "psql", "-XqAt", "-F", "\t", "-h", self.server.folder, "-U", USER]
        command += ["-p", str(self.server.port), "-c", statement, self.name]
        done = subprocess.run(command, capture_output=True, text=True, env={"PGCLIENTENCODING": "UTF8"})
        assert done.returncode == 0, done.stderr
        return [tuple(line.split("\t")) for line in done.stdout.splitlines()]

    def seconds_ago(self, seconds):
        return f"LOCALTIMESTAMP - INTERVAL '{seconds} seconds'"


class PostgresqlServer:
    """Its zone is UTC. It asks for a password over TCP, and for none on the socket in `folder`."""

    def __init__(self, programs, folder):
        self.programs = programs
        self.folder = folder
        self.port = free_port()
        self.numbers = itertools.count()

    def is_ready(self):
        return subprocess.run([self.programs / "pg_isready", "-qh", self.folder, f"-p{self.port}"]).returncode == 0

    def new_database(self):
        name = f"test{next(self.numbers)}"
        Postgresql(self, "postgres").query(f"CREATE DATABASE {name}")
        return Postgresql(self, name)


def find_programs():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    need(found, "PostgreSQL: Debian's package postgresql")
    return Path(found[0]).resolve().parent


def leave_root(folder):
    """PostgreSQL refuses to run as root. Gives a prefix for its commands, and arguments for subprocess."""
    if os.geteuid() != 0:
        return [], {}
    try:
        os.chown(folder, NOBODY, NOBODY)
    except OSError:  # root only inside a user namespace, which has no other user
        return ["unshare", f"--map-user={NOBODY}", f"--map-group={NOBODY}"], {}
    return [], {"user": NOBODY, "group": NOBODY, "extra_groups": []}


@contextlib.contextmanager
def running_postgresql():
    programs = find_programs()
    with tempfile.TemporaryDirectory(prefix="cenote-postgresql-") as name:
        folder = Path(name)
        server = PostgresqlServer(programs, folder)
        prefix, identity = leave_root(folder)
        arguments = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "TZ": "UTC"}, **identity}
        setup = [programs / "initdb", "-D", "data", "-U", USER, "-E", "UTF8", "--no-locale", "--no-sync"]
        setup += ["--auth-local=trust", "--auth-host=scram-sha-256"]
        subprocess.run([*prefix, *setup], check=True, stdout=subprocess.DEVNULL, **arguments)
        command = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-k", folder, f"-p{server.port}"]
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen([*prefix, *command], stdout=log, stderr=log, **arguments) as process,
        ):
            try:
                deadline = time.monotonic() + 120
                while not server.is_ready():
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"PostgreSQL did not start:\n{(folder / 'log').read_text()}")
                    time.sleep(0.05)
                Postgresql(server, "postgres").query(f"ALTER ROLE {USER} PASSWORD '{PASSWORD}'")
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)
