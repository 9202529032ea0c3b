"""Runs the cenote command as a user would, on a warehouse of the test's own."""

import os
import subprocess
from dataclasses import dataclass

from support import BUILD
from support.rows import json_lines, parse_json_lines

PROGRAM = BUILD / "cenote"
FOREIGN_SETTINGS = ("CENOTE_", "AWS_", "OSS_", "ALIBABA_")


@dataclass
class Result:
    status: int
    output: bytes
    stderr: str

    @property
    def stdout(self):
        return self.output.decode()

    @property
    def rows(self):
        return parse_json_lines(self.stdout)


def flags(name, pairs):
    return [argument for key, value in (pairs or {}).items() for argument in (name, f"{key}={value}")]


class Cenote:
    """The command, bound to a warehouse and its catalog options. It runs in `folder`, which is also its home.

    `create`, `write` and `read` take the same arguments as those of `support.peers.Peer`.
    """

    name = "cenote"
    program = PROGRAM

    def __init__(self, folder, warehouse=None, options=None, environment=None):
        self.folder = folder
        self.warehouse = warehouse or folder / "warehouse"
        self.options = options or {}
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN_SETTINGS)}
        self.environment |= {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder / ".config"), **(environment or {})}

    def command_line(self, *arguments):
        return [str(part) for part in (self.program, "-w", self.warehouse, *flags("-o", self.options), *arguments)]

    def __call__(self, *arguments, input=b"", status=0, environment=None, timeout=120):
        """Runs to the end, and fails the test unless the exit status is `status`. None accepts any but a crash."""
        __tracebackhide__ = True
        done = subprocess.run(
            self.command_line(*arguments),
            input=input.encode() if isinstance(input, str) else input,
            capture_output=True,
            cwd=self.folder,
            env=self.environment | (environment or {}),
            timeout=timeout,
        )
        result = Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
        if result.status < 0 or status not in (None, result.status):
            shown = " ".join(map(str, arguments))
            raise AssertionError(f"cenote {shown}: exit status {result.status}, not {status}\n{result.stderr}")
        return result

    def start(self, *arguments, **popen_arguments):
        """Starts the command and returns its process, which the caller must end."""
        return subprocess.Popen(self.command_line(*arguments), cwd=self.folder, env=self.environment, **popen_arguments)

    def rows(self, *arguments, **run_arguments):
        """The rows that a command prints."""
        __tracebackhide__ = True
        return self(*arguments, "--format", "jsonl", **run_arguments).rows

    def create(self, table, schema, primary_key=(), partition_by=(), options=None):
        arguments = ["--schema", schema, *flags("--set", options)]
        if primary_key:
            arguments += ["--primary-key", ",".join(primary_key)]
        if partition_by:
            arguments += ["--partition-by", ",".join(partition_by)]
        self("create", table, *arguments)

    def write(self, table, rows, *arguments, kinds=None, overwrite=None, status=0):
        """One commit. `kinds` holds each row's kind. `overwrite` is "all", "dynamic" or a partition's values."""
        if kinds:
            rows = [{**row, "row_kind": kind} for row, kind in zip(rows, kinds, strict=True)]
            arguments += ("--row-kind-column", "row_kind")
        if isinstance(overwrite, dict):
            arguments += ("--overwrite", *flags("--partition", overwrite))
        elif overwrite:
            arguments += (f"--overwrite={overwrite}",)
        return self("write", table, "-", "--input-format", "jsonl", *arguments, input=json_lines(rows), status=status)

    def read(self, table, columns=None, **selectors):
        """The table's rows. Keywords are flags of `read`: where, limit, snapshot, tag, branch."""
        arguments = [part for name, value in selectors.items() for part in (f"--{name.replace('_', '-')}", value)]
        if columns:
            arguments += ["--columns", ",".join(columns)]
        return self.rows("read", table, *arguments)

    def count(self, table, *arguments):
        return int(self("read", table, "--count", *arguments).stdout)

    def table_path(self, table):
        """The directory of `db.table` or `table`, in a local warehouse."""
        database, _, name = table.rpartition(".")
        return self.warehouse / f"{database or 'default'}.db" / name
