"""Stops a command at each system call that changes the disk. The table is then at its old or its new state."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections import Counter

import pytest

from support import need

DAY_SECONDS = 24 * 3600
CHANGING_CALLS = "/^(write|pwrite64|writev|fsync|fdatasync|mkdir(at)?|link(at)?|rename(at2?)?|unlink(at)?)$"
# A full disk stays full, and refuses whatever needs room.
FAULTS = {"SIGKILL": "signal=KILL:when={}", "SIGINT": "signal=INT:when={}", "full disk": "error=ENOSPC:when={}+"}
COMMANDS = {
    "upsert": ("write", "t", "rows.csv"),
    "overwrite": ("write", "t", "rows.csv", "--overwrite=all"),
    "compact": ("compact", "t", "--full"),
    "expire": ("expire", "t", "--keep", "1"),
}


@pytest.fixture
def table(cenote):
    """A key table, and a copy of the warehouse to go back to."""
    cenote.create("t", "id INT, v STRING", primary_key=["id"])
    cenote.write("t", [{"id": 1, "v": "a"}, {"id": 2, "v": "b"}])
    cenote.write("t", [{"id": 2, "v": "c"}], overwrite="all")
    cenote.write("t", [{"id": 3, "v": "d"}])
    (cenote.folder / "rows.csv").write_text("id,v\n3,e\n4,f\n")
    shutil.copytree(cenote.warehouse, cenote.folder / "copy")


def go_back(cenote):
    shutil.rmtree(cenote.warehouse)
    shutil.copytree(cenote.folder / "copy", cenote.warehouse)


def traced(cenote, arguments, *flags):
    """With one thread, the calls always come in one order."""
    command = ["strace", "-o", "trace", *flags, *cenote.command_line("--threads", "1", *arguments)]
    environment = cenote.environment | {"ASAN_OPTIONS": "detect_leaks=0"}  # the leak checker cannot run under a tracer
    return subprocess.run(
        command,
        cwd=cenote.folder,
        env=environment,
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    )


def traced_calls(cenote):
    return Counter(re.findall(r"^(\w+)\((?![12],)", (cenote.folder / "trace").read_text(), re.MULTILINE))


def state(cenote):
    snapshots = cenote.table_path("t").glob("snapshot/snapshot-*")
    return max(int(path.name.rpartition("-")[2]) for path in snapshots), sorted(cenote("read", "t").stdout.split())


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", COMMANDS)
def test_a_fault_at_any_call_leaves_the_old_or_the_new_table(cenote, table, name, fault):
    need(shutil.which("strace") and traced(cenote, ["--version"]).returncode == 0, "strace, and leave to trace")
    old = state(cenote)
    assert traced(cenote, COMMANDS[name], "-e", f"trace={CHANGING_CALLS}").returncode == 0
    new = state(cenote)
    calls = traced_calls(cenote)
    statuses, states = set(), []
    for call, count in calls.items():
        for number in range(1, count + 1):
            go_back(cenote)
            done = traced(cenote, COMMANDS[name], "-e", f"inject={call}:{FAULTS[fault].format(number)}")
            now = state(cenote)
            allowed = {0: [new], 1: [old], 130: [old], 4: [old, new], -9: [old, new]}[done.returncode]
            assert now in allowed, (call, number, done.returncode, done.stderr)
            cenote("verify", "t")
            statuses.add(done.returncode)
            states.append(now)
    assert old in states
    assert new in states
    assert statuses - {0}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_write_that_creates_leaves_no_rows_or_all(cenote, fault):
    """The schema and the snapshot are two files, so a stop between them leaves an empty table, which must be told."""
    need(shutil.which("strace") and traced(cenote, ["--version"]).returncode == 0, "strace, and leave to trace")
    (cenote.folder / "rows.csv").write_text("id,v\n3,e\n4,f\n")
    command = ("write", "t", "rows.csv", "--create", "--primary-key", "id")
    missing, empty, full = None, [], [{"id": 3, "v": "e"}, {"id": 4, "v": "f"}]
    allowed = {0: [full], 1: [missing], 130: [missing], 4: [missing, empty, full], -9: [missing, empty, full]}
    assert traced(cenote, command, "-e", f"trace={CHANGING_CALLS}").returncode == 0
    states = []
    for call, count in traced_calls(cenote).items():
        for number in range(1, count + 1):
            shutil.rmtree(cenote.warehouse, ignore_errors=True)
            done = traced(cenote, command, "-s", "200", "-e", f"inject={call}:{FAULTS[fault].format(number)}")
            states.append(cenote.read("t") if (cenote.table_path("t") / "schema/schema-0").exists() else missing)
            said = (cenote.folder / "trace").read_text()  # the full disk refuses standard error too
            told = [empty] if done.returncode and "the new table may stay" in said else []
            assert states[-1] in allowed[done.returncode] + told, (call, number, done.returncode, done.stderr)
            if not any(path.is_file() for path in cenote.warehouse.rglob("*")):
                continue
            if states[-1] != full:
                cenote(*command)
                assert cenote.read("t") == full
            cenote("verify", "t")
    assert missing in states
    assert full in states


def test_a_killed_write_blocks_nobody_and_vacuum_takes_its_files(cenote, table):
    need(shutil.which("strace") and traced(cenote, ["--version"]).returncode == 0, "strace, and leave to trace")
    files = set(cenote.warehouse.rglob("*.parquet"))
    assert traced(cenote, COMMANDS["upsert"], "-e", "inject=/^(link(at)?|renameat2)$:signal=KILL").returncode == -9
    (stray,) = set(cenote.warehouse.rglob("*.parquet")) - files
    cenote.write("t", [{"id": 5, "v": "g"}])
    os.utime(stray, (time.time() - 2 * DAY_SECONDS,) * 2)
    cenote("vacuum", "t")
    assert not stray.exists()
    assert state(cenote) == (4, ["2,c", "3,d", "5,g", "id,v"])


@pytest.mark.parametrize("name", COMMANDS)
def test_a_closed_pipe_does_not_stop_a_change(cenote, table, name):
    cenote(*COMMANDS[name])
    new = state(cenote)
    go_back(cenote)
    reader, writer = os.pipe()
    os.close(reader)
    process = cenote.start(*COMMANDS[name], stdout=writer, stderr=writer)
    os.close(writer)
    assert (process.wait(), state(cenote)) == (0, new)
    cenote("verify", "t")
