"""The layering check passes what the design allows and fails each thing that it forbids."""

import subprocess
import sys

import pytest

from support import ROOT


def check(folder, source, header):
    (folder / source).parent.mkdir(parents=True)
    (folder / source).write_text(f'#include <stdio.h>\n#include "{header}"\n')
    command = [sys.executable, ROOT / "tools" / "check_layers.py", source]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/base/arena.c", "base/memory.h"),
        ("src/base/error.h", "cenote/base.h"),
        ("src/table/read/merge.c", "format/parquet/reader.h"),
        ("src/server/gateway/put.c", "store/store.h"),
        ("src/cli/main.c", "cenote/cenote.h"),
        ("src/cli/main.c", "cli/print.h"),
        ("src/cli/main.c", "server/gateway.h"),
        ("tests/unit/base/test_arena.c", "table/table.h"),
    ],
)
def test_allowed(tmp_path, source, header):
    done = check(tmp_path, source, header)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/base/arena.c", "column/type.h"),
        ("src/format/parquet/reader.h", "meta/schema.h"),
        ("src/base/arena.c", "../column/type.h"),
        ("src/base/arena.c", "./column/type.h"),
        ("src/api/table.c", "server/gateway.h"),
        ("src/cli/main.c", "base/buffer.h"),
        ("src/cli/main.c", "server/gateway/put.h"),
        ("include/cenote/table.h", "table/table.h"),
        ("python/src/module.c", "base/error.h"),
        ("examples/write.c", "base/error.h"),
    ],
)
def test_forbidden(tmp_path, source, header):
    done = check(tmp_path, source, header)
    assert done.returncode == 1
    assert done.stdout.startswith(f"{source}:2: includes {header}: ")


def test_a_folder_outside_the_design_is_refused(tmp_path):
    done = check(tmp_path, "src/util/misc.c", "base/error.h")
    assert done.returncode == 1
    assert "none of the layers" in done.stdout
