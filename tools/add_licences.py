"""Adds to a repaired wheel the licence texts of the libraries that auditwheel copied into it.

usage: add_licences.py WHEEL FOLDER

The texts come from this machine's Debian packages, which are those that the copies came from. The wheel is written into
FOLDER. A copy that no package accounts for is an error.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from auditwheel.wheeltools import InWheel

HASH = re.compile(r"-[0-9a-f]{8}(?=\.)")
DOCUMENTS = Path("/usr/share/doc")
COMMON_TEXTS = Path("/usr/share/common-licenses")
INTRODUCTION = """\
The libraries in cenote.libs whose names hold a hash are copies from the packages below, changed only in the names by
which they find each other. They are linked dynamically, so you may replace one with your own build.

PACKAGE/copyright has each one's terms. Where that refers to /usr/share/common-licenses, see common-licenses here.
`apt-get source SOURCE=VERSION`, on the distribution that ../../sboms names, fetches the source.

PACKAGE SOURCE=VERSION
"""


def bundled_packages(wheel: Path) -> list[str]:
    """The search fails for a file that no package has. auditwheel's own list silently leaves out those in /lib."""
    with zipfile.ZipFile(wheel) as archive:
        names = [Path(name).name for name in archive.namelist()]
    patterns = [f"*/{HASH.sub('', name)}" for name in names if HASH.search(name)]
    found = subprocess.check_output(["dpkg-query", "--search", *patterns], text=True)
    return sorted({line.partition(":")[0] for line in found.splitlines()})


def source_of(package: str) -> str:
    query = ["dpkg-query", "--show", "--showformat=${source:Package}=${source:Version}\n", package]
    return subprocess.check_output(query, text=True).split()[0]


def add_texts(packages: list[str], folder: Path) -> None:
    shutil.copytree(COMMON_TEXTS, folder / COMMON_TEXTS.name)
    for package in packages:
        (folder / package).mkdir()
        for text in (DOCUMENTS / package / "copyright", *(DOCUMENTS / package).glob("NOTICE*")):
            shutil.copyfile(text, folder / package / text.name)
    (folder / "README").write_text(INTRODUCTION + "".join(f"{name} {source_of(name)}\n" for name in packages))


def main(wheel: Path, destination: Path) -> None:
    with tempfile.TemporaryDirectory() as texts:
        add_texts(bundled_packages(wheel), Path(texts))  # first, since the wheel is written even after a failure
        with InWheel(wheel, destination / wheel.name) as root:
            (info,) = root.glob("*.dist-info")
            Path(shutil.copytree(texts, info / "licenses" / "bundled")).chmod(0o755)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
