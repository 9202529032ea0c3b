"""What the build promises to those who embed or package the library."""

import re
import subprocess

import pytest

from support import ROOT
from support.rows import records


def run(*command, **arguments):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_shared_library_exports_exactly_the_public_functions():
    headers = "".join(path.read_text() for path in (ROOT / "include" / "cenote").glob("*.h"))
    declared = set(re.findall(r"^CENOTE_API\b[^;(]*\b(cenote_\w+)\(", headers, re.MULTILINE))
    symbols = run("nm", "--dynamic", "--defined-only", "--format=posix", ROOT / "build" / "libcenote.so")
    assert "cenote_table_write" in declared
    assert {line.split()[0] for line in symbols.splitlines()} == declared


@pytest.mark.parametrize("compiler", [("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11")], ids=["C99", "C++11"])
def test_each_public_header_stands_alone(compiler):
    headers = sorted((ROOT / "include" / "cenote").glob("*.h"))
    assert run(*compiler, "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{ROOT / 'include'}", *headers) == ""


CONSUMER = """
cmake_minimum_required(VERSION 3.21)
project(consumer C)
find_package(cenote 0.1 REQUIRED)
foreach(form cenote static)
    add_executable(with_${form} main.c)
    target_link_libraries(with_${form} cenote::${form})
endforeach()
"""
PROGRAM = """
#include <cenote/cenote.h>
int main(void) {
    cenote_context *context;
    if (cenote_context_open(NULL, &context, NULL) != CENOTE_OK) return 1;
    cenote_context_close(context);
    return 0;
}
"""


def test_the_cmake_package_links_both_libraries_after_a_move(tmp_path):
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "staged")
    prefix = (tmp_path / "staged").rename(tmp_path / "moved")
    (tmp_path / "CMakeLists.txt").write_text(CONSUMER)
    (tmp_path / "main.c").write_text(PROGRAM)
    run("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "out", cwd=tmp_path)
    for name, is_shared in (("with_cenote", True), ("with_static", False)):
        run(tmp_path / "out" / name)
        assert ("[libcenote.so.0]" in run("readelf", "--dynamic", tmp_path / "out" / name)) == is_shared


def test_the_core_works_without_the_network_libraries(cenote, tmp_path):
    # Unoptimised, since this compiles everything once more.
    options = ["-DCENOTE_NETWORK=OFF", "-DCENOTE_CCACHE=ON", "-DCMAKE_BUILD_TYPE=None"]
    core = ROOT / "build" / "core"
    run("cmake", "-G", "Ninja", "-S", ROOT, "-B", core, *options)
    run("cmake", "--build", core, "--parallel", 2)
    for program in ("cenote", "libcenote.so"):
        assert not re.search("curl|crypto|expat|microhttpd", run("readelf", "--dynamic", core / program))

    cenote.program = core / "cenote"
    cenote.create("t", "id INT", ["id"])
    cenote.write("t", records("id", 1, 1))
    assert cenote.read("t") == records("id", 1)
    assert "s3" in cenote("-w", "s3://bucket/warehouse", "ls", status=1).stderr
