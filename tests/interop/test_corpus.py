"""The public test files beside the project, judged by the checker that comes with them."""

import re
import subprocess
import sys

from support.command import PROGRAM


def check(corpus, part, *arguments):
    """The numbers of right, refused and wrong cases, and the checker's list of those that are not right."""
    checker = corpus.parent / "tools" / "check-corpus"
    done = subprocess.run([sys.executable, checker, PROGRAM, part, *arguments], capture_output=True, text=True)
    counts = re.search(r"(\d+) right, (\d+) refused, (\d+) wrong$", done.stdout)
    assert counts, done.stdout + done.stderr
    return *map(int, counts.groups()), done.stdout


def test_every_parquet_file_is_read_right(corpus):
    right, refused, wrong, report = check(corpus, "parquet")
    assert (refused, wrong) == (0, 0), report
    assert right > 0


def test_every_table_is_read_right_or_refused(corpus):
    right, _, wrong, report = check(corpus, "tables")
    assert wrong == 0, report
    assert right > 0, report
