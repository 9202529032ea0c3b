"""The public test files beside the project, judged by the checker that comes with them."""

import re
import subprocess
import sys

import pytest

from support.command import PROGRAM


def check(corpus, part, *arguments):
    """The numbers of right, refused and wrong cases, and the checker's list of those that are not right."""
    checker = corpus.parent / "tools" / "check-corpus"
    done = subprocess.run([sys.executable, checker, PROGRAM, part, *arguments], capture_output=True, text=True)
    counts = re.search(r"(\d+) right, (\d+) refused, (\d+) wrong$", done.stdout)
    assert counts, done.stdout + done.stderr
    return *map(int, counts.groups()), done.stdout


@pytest.mark.parametrize("part", ["tables", "parquet", "orc"])
def test_every_case_is_read_right(corpus, part):
    right, refused, wrong, report = check(corpus, part)
    assert (refused, wrong) == (0, 0), report
    assert right > 0
