"""Adds up the cmocka cases and the pytest cases of one run, from the JUnit files of ctest and pytest.

The last line is "N passed, N failed". The exit status is 0 only if something passed and nothing failed.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

Counts = Counter[str]


def count_pytest_case(case: ElementTree.Element) -> Counts:
    if case.find("failure") is not None or case.find("error") is not None:
        return Counter(failed=1)
    return Counter(passed=1) if case.find("skipped") is None else Counter(skipped=1)


def count_cmocka_program(program: ElementTree.Element) -> Counts:
    """A case that starts and never reports has crashed. A program can also fail after its last case, on a leak."""
    output = program.findtext("system-out") or ""
    started, passed = output.count("[ RUN      ]"), output.count("[       OK ]")
    # cmocka names each skipped case again in a list at the end.
    skipped = len(set(re.findall(r"\[  SKIPPED \] (\S+)$", output, re.MULTILINE)))
    failed = max(started - passed - skipped, 0)
    if program.get("status") != "run" or started == 0:
        failed = max(failed, 1)
    return Counter(passed=passed, skipped=skipped, failed=failed)


def count_report(path: Path, count_case: Callable[[ElementTree.Element], Counts]) -> Counts:
    try:
        cases = list(ElementTree.parse(path).iter("testcase"))
    except (OSError, ElementTree.ParseError) as error:
        print(f"{path}: the test runner left no readable report: {error}")
        return Counter(failed=1)
    return sum(map(count_case, cases), Counter())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ctest", type=Path, action="append", default=[], metavar="REPORT")
    parser.add_argument("--pytest", type=Path, action="append", default=[], metavar="REPORT")
    arguments = parser.parse_args()
    reports = [count_report(path, count_cmocka_program) for path in arguments.ctest]
    reports += [count_report(path, count_pytest_case) for path in arguments.pytest]
    total: Counts = sum(reports, Counter())
    if total["skipped"]:
        print(f"Skipped or expected to fail: {total['skipped']}")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 0 if total["passed"] and not total["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
