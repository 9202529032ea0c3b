"""Checks that each C file includes only what its place in the design allows.

A folder of src/ may use itself, the folders before it in LAYERS, and the public headers. The command uses only the
public headers, its own, and the server's entry headers. The Python extension and the examples use only public ones.
"""

import argparse
import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

LAYERS = (
    "base", "column", "net", "sql", "store", "format", "meta", "merge", "table", "history", "catalog", "api",
    "server", "cli",
)  # fmt: skip
PUBLIC_USERS = ("include", "python", "examples")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def is_server_entry(header: PurePosixPath) -> bool:
    """The headers at the top of server/ are its entry points; those in its folders are its own."""
    return header.parts[0] == "server" and len(header.parts) == 2


def objection(source: PurePosixPath, included: str) -> str | None:
    """Why `source`, a path from the top of the project, may not include that header; None if it may."""
    header = PurePosixPath(posixpath.normpath(included))
    if ".." in PurePosixPath(included).parts:
        return "name a header from the top of src/ or include/, not through '..'"
    used = header.parts[0]
    if used not in LAYERS or header == PurePosixPath("net/if.h"):
        return None
    if source.parts[0] in PUBLIC_USERS:
        return f"{source.parts[0]}/ may use only the public headers"
    user = source.parts[1]
    if user == "cli" and used != "cli" and not is_server_entry(header):
        return "cli/ may use only the public headers, its own and the server's entry headers"
    if LAYERS.index(used) > LAYERS.index(user):
        return f"{user}/ may not use {used}/, which is built on it"
    return None


def violations(source: PurePosixPath, text: str) -> Iterator[str]:
    if source.parts[0] not in ("src", *PUBLIC_USERS):
        return
    if source.parts[0] == "src" and source.parts[1] not in LAYERS:
        yield f"{source}: is in none of the layers ({', '.join(LAYERS)})"
        return
    for number, line in enumerate(text.splitlines(), start=1):
        if (match := INCLUDE.match(line)) and (reason := objection(source, match[1])):
            yield f"{source}:{number}: includes {match[1]}: {reason}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=PurePosixPath, help="paths from the top of the project")
    found = [
        violation
        for source in parser.parse_args().files
        for violation in violations(source, Path(source).read_text(encoding="utf-8"))
    ]
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
