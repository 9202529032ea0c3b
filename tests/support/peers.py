"""Java Paimon, PyPaimon and pypaimon-rust behind one face.

Each runs as a long-lived process of its own, on loopback alone, that answers one JSON request a line:
tests/interop/java for Java, tests/interop/python_driver.py for the other two. Rows are in the JSON encoding of
`cenote read --format jsonl`. A request that a driver does not know raises PeerError.
"""

import json
import os
import subprocess

from support import CACHE, LOOPBACK_ONLY, ROOT, need
from support.rows import parse_json
from support.schemas import parse_fields, parse_type

OPEN_BUFFERS = "--add-opens=java.base/java.nio=ALL-UNNAMED"  # the oldest release's LZ4 needs it
PEERS_PYTHON = CACHE / "peers" / "bin" / "python"


class PeerError(Exception):
    """The peer raised an error. The message is its stack trace."""


class Driver:
    """The process of one peer: "java", "java-oldest", "pypaimon" or "rust". It starts on the first request."""

    def __init__(self, name):
        self.name = name
        self.process = None

    def command(self):
        if self.name.startswith("java"):
            arguments = ROOT / "build" / self.name / "driver.args"
            need(arguments.exists(), "Java Paimon: run ./dev setup java")
            # Tests are short, so the quick compiler and the plain collector finish first.
            return ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2g", OPEN_BUFFERS, f"@{arguments}"]
        need((CACHE / "peers" / "installed.txt").exists(), "PyPaimon and pypaimon-rust: run ./dev setup peers")
        return [PEERS_PYTHON, ROOT / "tests" / "interop" / "python_driver.py", self.name]

    def start(self):
        command = self.command()
        need(subprocess.run([LOOPBACK_ONLY, "true"]).returncode == 0, "network namespaces")
        self.process = subprocess.Popen(
            [LOOPBACK_ONLY, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Java takes the encoding of file names from the locale.
            env=os.environ | {"LC_ALL": "C.UTF-8", "TZ": "UTC", "PYTHONPATH": str(ROOT / "tests")},
            encoding="utf-8",
        )

    def request(self, body):
        if self.process is None:
            self.start()
        try:
            print(json.dumps(body), file=self.process.stdin, flush=True)
            line = self.process.stdout.readline()
            if not line:
                raise PeerError(f"{self.name} ended during {body['op']}")
        except BaseException:
            # Its late reply would be taken for the next test's.
            self.close()
            raise
        reply = parse_json(line)
        if "error" in reply:
            raise PeerError(f"{self.name}: {body['op']}: {reply['error']}")
        return reply["result"]

    def close(self):
        if self.process is not None:
            with self.process as process:
                self.process = None
                process.kill()


def as_text(options):
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in options.items()}


class Peer:
    """One implementation, bound to a warehouse and its catalog options. Tables are named as for the command."""

    def __init__(self, driver, warehouse, options=None):
        self.driver = driver
        self.name = driver.name
        self.catalog = as_text({"warehouse": warehouse, **(options or {})})

    def on(self, warehouse, options=None):
        """The same process, bound to another warehouse or kind of catalog."""
        return Peer(self.driver, warehouse, options)

    def call(self, operation, table, options=None, **arguments):
        """Sends any request. `options` are table options that hold for this request alone."""
        name = table if "." in table else f"default.{table}"
        body = {"op": operation, "catalog": self.catalog, "table": name, "options": as_text(options or {})}
        return self.driver.request(body | arguments)

    def create(self, table, schema, primary_key=(), partition_by=(), options=None):
        fields = parse_fields(schema)
        self.call("create", table, options, fields=fields, primary_key=primary_key, partition_by=partition_by)

    def write(self, table, rows, kinds=None, overwrite=None, options=None):
        """One commit. `kinds` holds each row's kind. `overwrite` is "all", "dynamic" or a partition's values."""
        if overwrite is not None:
            options = {"dynamic-partition-overwrite": overwrite == "dynamic", **(options or {})}
            overwrite = overwrite if isinstance(overwrite, dict) else {}
        self.call("write", table, options, rows=rows, kinds=kinds, overwrite=overwrite)

    def read(self, table, columns=None, equals=None, snapshot=None, tag=None, branch=None, options=None):
        """The table's rows. `equals` maps columns to the values they must have, and is given to the planner."""
        selectors = {"scan.snapshot-id": snapshot, "scan.tag-name": tag}
        options = {key: value for key, value in selectors.items() if value is not None} | (options or {})
        table += f"$branch_{branch}" if branch else ""
        return self.call("read", table, options, columns=columns, equals=equals or {})

    def sql(self, database, statement):
        """The rows of one statement. Only the Rust driver has SQL."""
        return self.call("sql", f"{database}.", statement=statement)

    # The Rust driver lacks these five.

    def alter(self, table, *changes):
        """A change has a verb of `cenote alter`: ("add-column", "c", "INT"), ("rename-column", "a", "b")."""
        typed = ("add-column", "set-type")
        self.call("alter", table, changes=[[*c[:2], parse_type(c[2])] if c[0] in typed else c for c in changes])

    def tag(self, table, name, snapshot=None):
        self.call("tag", table, name=name, snapshot=snapshot)

    def branch(self, table, name, tag=None):
        self.call("branch", table, name=name, tag=tag)

    def fast_forward(self, table, name):
        self.call("fast_forward", table, name=name)

    def rollback(self, table, snapshot):
        self.call("rollback", table, snapshot=snapshot)

    # Only the Java driver knows the requests below.

    def lookup(self, table, keys):
        """For each key, the rows of read(equals=key)."""
        return self.call("lookup", table, keys=keys)

    def files(self, table):
        """The live data files: folder, name, partition, bucket, level, rows, and key and value bounds as bytes."""
        return self.call("files", table)

    def schema(self, table):
        return self.call("schema", table)

    def update_columns(self, table, first_row_id, rows):
        """Data evolution: gives the rows from that id on new values of the columns that `rows` have."""
        self.call("update-columns", table, columns=list(rows[0]), first_row_id=first_row_id, rows=rows)

    def compact(self, table, full=True):
        self.call("compact", table, full=full)

    def expire(self, table, keep):
        return self.call("expire", table, keep=keep)

    def consumers(self, table, **save):
        return self.call("consumers", table, save=save)
