"""The command line itself: help, flags, settings and exit statuses."""

import re
import shlex
import subprocess

import pytest

from support import ROOT
from support.command import PROGRAM
from support.orders import make_orders


def run_bare(cenote, *arguments, **environment):
    """Runs without the fixture's -w."""
    environment = cenote.environment | environment
    return subprocess.run([PROGRAM, *arguments], cwd=cenote.folder, env=environment, capture_output=True, text=True)


def commands(cenote):
    listing = cenote("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return re.findall(r"^  ([a-z-]+(?: [a-z-]+)?)", listing, re.MULTILINE)


def write_config(cenote, text):
    path = cenote.folder / ".config" / "cenote" / "config"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_version(cenote):
    version = re.search(r'CENOTE_VERSION_STRING "(.*)"', (ROOT / "include/cenote/base.h").read_text())[1]
    assert cenote("--version").stdout == f"cenote {version}\n"


def test_every_command_has_help_with_an_example_that_parses(cenote):
    assert {"create", "write", "read", "cat", "db drop"} <= set(commands(cenote))
    for command in commands(cenote):
        text = cenote(*command.split(), "--help").stdout
        assert text == cenote("help", *command.split()).stdout
        assert max(map(len, text.splitlines())) <= 120
        example = text.split("Example:\n")[1].strip()
        assert f" {command}" in example
        assert cenote(*shlex.split(example)[1:], "--help").stdout == text


@pytest.mark.parametrize(
    "command", ["create", "write", "read", "cat", "ls", "describe", "log", "explain", "rename", "drop", "db drop"]
)
def test_examples_run(cenote, command):
    (cenote.folder / "orders.csv").write_text("id,total\n7,150\n")
    if command != "create":
        cenote("write", "shop.orders", "orders.csv", "--create", "--primary-key", "id")
    example = cenote(*command.split(), "-h").stdout.split("Example:\n")[1]
    assert cenote(*shlex.split(example)[1:]).stderr == ""


def test_the_manual_names_every_command_and_flag(cenote):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for command in commands(cenote):
        assert f"`{command}" in manual
        for flag in re.findall(r"^  (?:-\w, )?(--[a-z-]+)", cenote(*command.split(), "--help").stdout, re.MULTILINE):
            assert re.search(flag + r"(?![a-z-])", manual), f"{command} {flag} is not in docs/"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Commands:"),
        ("db", "db drop"),
        ("raed t", "did you mean 'read'?"),
        ("desc t", "did you mean 'describe'?"),
        ("db dorp d", "did you mean 'db drop'?"),
        ("zzzzzz", "unknown command 'zzzzzz'\n"),
        ("read", "read needs TABLE"),
        ("write t", "write needs FILE"),
        ("read t u", "unexpected argument 'u'"),
        ("read t --colums a", "did you mean --columns?"),
        ("read t -x", "unknown flag -x"),
        ("read t --limit", "--limit needs a value"),
        ("read t --limit -1", "whole number"),
        ("read t --limit 99999999999999999999", "whole number"),
        ("read t --limit 1 --limit 2", "given twice"),
        ("read t --count=3", "takes no value"),
        ("read t --format xml", "not 'xml'"),
        ("read t --columns a,,b", "names joined by commas"),
        ("read t --columns '`a'", "names joined by commas"),
        ("read t --snapshot 1 --tag a", "cannot be used together"),
        ("read t --snapshot 0", "numbered from 1"),
        ("read t --count --output n.csv", "cannot be used together"),
        ("ls -o novalue", "KEY=VALUE"),
        ("ls --threads 0", "at least 1"),
        ("create t", "needs --schema"),
        ("write t f --primary-key id", "--primary-key needs --create"),
        ("write t f --commit-id 1", "--commit-id needs --commit-user"),
        ("write t f --commit-user u", "--commit-user needs --commit-id"),
        ("write t f --overwrite=some", "all|dynamic"),
        ("write t f --overwrite=all --partition p=1", "cannot be used together"),
        ("write t - -", "only once"),
        ("rename ./t u", "not paths"),
    ],
)
def test_bad_usage_exits_2_and_makes_nothing(cenote, line, message):
    result = cenote(*shlex.split(line), status=2)
    assert message in result.stderr
    assert result.stdout == ""
    assert not cenote.warehouse.exists()


def test_global_flags_go_before_or_after_the_command(cenote):
    make_orders(cenote)
    for line in (
        "-w warehouse --threads 1 -o a=b read shop.orders --count",
        "read shop.orders --count --warehouse=warehouse --option a=b --threads=3",
        "read -wwarehouse --count -- shop.orders",
    ):
        assert run_bare(cenote, *line.split(), CENOTE_WAREHOUSE="elsewhere").stdout == "3\n"


def test_the_warehouse_comes_from_flag_then_environment_then_config_then_default(cenote):
    def chosen(*arguments, **environment):
        assert run_bare(cenote, *arguments, "db", "create", "d", **environment).returncode == 0
        (made,) = cenote.folder.glob("*/d.db")
        made.rmdir()
        return made.parent.name

    assert chosen() == "warehouse"
    write_config(cenote, "# mine\n\n  warehouse = configured\nthreads=1")
    assert chosen() == "configured"
    (cenote.folder / "other").write_text("warehouse=other-file\n")
    assert chosen(CENOTE_CONFIG="other") == "other-file"
    assert chosen(CENOTE_WAREHOUSE="exported") == "exported"
    assert chosen("-w", "given", CENOTE_WAREHOUSE="exported") == "given"


def test_options_under_a_heading_reach_only_that_warehouse(cenote):
    write_config(cenote, "[here/]\nmetastore = from-config\n")
    assert "from-config" in run_bare(cenote, "-w", "here", "ls").stderr
    assert "from-flag" in run_bare(cenote, "-w", "here", "ls", "-o", "metastore=from-flag").stderr
    assert run_bare(cenote, "-w", "there", "ls").returncode == 0


def test_a_bad_config_names_the_line_but_not_its_text(cenote):
    write_config(cenote, "a = b\ntoken hunter2\n")
    message = cenote("ls", status=1).stderr
    assert "config, line 2" in message
    assert "hunter2" not in message
    assert "cannot read absent" in cenote("ls", status=1, environment={"CENOTE_CONFIG": "absent"}).stderr


def test_messages_cannot_drive_the_terminal(cenote):
    assert "\\x1b[2J\\u009b" in cenote("\x1b[2J\x9b", status=2).stderr
