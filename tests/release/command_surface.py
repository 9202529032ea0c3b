"""What a script can rely on, one fact a line: commands, operands and flags by their help, and the columns printed."""

import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from support.command import PROGRAM, Cenote
from support.served import Served

SYSTEM_TABLES = "snapshots schemas options files manifests partitions buckets tags branches consumers audit_log ro"
# In this order, on a served table `t` with one commit.
PRINTING = [
    "write t rows.csv",
    "update t --assign 'v = 2' --where true",
    "delete t --where false",
    "compact t",
    "branch merge t b",
    "restore t --snapshot 1",
    "rollback t --snapshot 1 --yes",
    "branch fast-forward t b",
    *(f"{command} t" for command in ("changes", "describe", "log", "explain", "expire", "vacuum", "verify")),
    *(f"{family} list t" for family in ("tag", "branch", "consumer", "partition")),
    *(f"{family} list" for family in ("db", "view", "function", "user", "grant")),
    "ls",
    "doctor t",
    "db describe default",
    "user add someone --access-key",
    "user rotate someone --access-key",
    *(f"read t${name}" for name in SYSTEM_TABLES.split()),
]


def help_of(*command):
    return subprocess.run([PROGRAM, *command, "--help"], check=True, capture_output=True, text=True).stdout


def section(text, title):
    return text.partition(f"\n{title}:\n")[2].partition("\n\n")[0]


def flag_lines(owner, text):
    flags = re.findall(r"^  (?:(-\w), )?(--[a-z-]+)(\[=\S+\]| \S+(?: = \S+)?)?(?:  |$)", text, re.MULTILINE)
    assert len(flags) == len(re.findall(r"^  -", text, re.MULTILINE))
    for letter, flag, value in flags:
        if letter:
            yield f"{owner} {letter} is {flag}"
        if not value or value.startswith("["):
            yield f"{owner} {flag}"
        if "|" in value:
            yield from (f"{owner} {flag}={choice}" for choice in value.strip(" [=]").split("|"))
        elif value:
            kind = {" N": "a number", " AGE": "an age"}.get(value, "pairs" if "=" in value else "text")
            yield f"{owner} {flag} takes {kind}"


def usage_lines(help_of=help_of):
    overview = help_of()
    yield from flag_lines("cenote", section(overview, "Flags of every command"))
    for command in re.findall(r"^  ([a-z][a-z-]*(?: [a-z][a-z-]*)?)", section(overview, "Commands"), re.MULTILINE):
        text = help_of(*command.split())
        operands = re.search(rf"Usage: cenote {command}(.*) \[FLAGS\]", text)[1].split()
        yield f"{command} needs {sum(not operand.startswith('[') for operand in operands)} operands"
        for position, operand in enumerate(operands, 1):
            yield f"{command} operand {position} is {operand.strip('[].')}"
            if "..." in operand:
                yield f"{command} operand {position} repeats"
        yield from flag_lines(command, section(text, "Flags"))
    for change, operands in re.findall(r"  ([a-z-]+) ('?[A-Z]\S*(?: [A-Z]\S*)?)", help_of("alter").split("Flags:")[0]):
        yield f"alter change {change} {operands}"


def column_lines():
    with tempfile.TemporaryDirectory() as folder, Served(Path(folder)) as server:
        cenote = server.cenote()
        Path(folder, "rows.csv").write_text("id,day,v\n1,2024-05-01,1\n")
        cenote("write", "t", "rows.csv", "--create", "--primary-key", "id,day", "--partition-by", "day")
        cenote("branch", "create", "t", "b")
        for line in PRINTING:
            words = shlex.split(line)
            local = words[0] in ("expire", "vacuum", "doctor")
            header = (Cenote(Path(folder)) if local else cenote)(*words).stdout.split("\n")[0]
            name = line if words[0] == "read" else " ".join(words[: 1 + (words[1:2] != ["t"])])
            yield from (f"{name} column {at} is {column}" for at, column in enumerate(header.split(","), 1))


def lines():
    return {*usage_lines(), *column_lines()}
