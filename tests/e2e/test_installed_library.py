"""The installed library, used from outside the checkout as the examples show."""

import os
import re
import subprocess

import pytest

from support import BUILD, ROOT


def run(*command, **arguments):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, **arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


@pytest.fixture(scope="module")
def shared_library(prefix):
    return next(prefix.rglob("libcenote.so"))


def check_example(program, folder, library_folder=""):
    (folder / "monday.csv").write_text("id,customer,cents\n1,ada,100\n2,bo,20\n")
    (folder / "tuesday.csv").write_text("id,customer,cents\n2,bo,30\n3,cy,4\n4,di,\n")
    environment = os.environ | {"LD_LIBRARY_PATH": str(library_folder)}
    output = run(program, f"lake/{program.name}", "monday.csv", "tuesday.csv", cwd=folder, env=environment)
    assert output == "snapshot 1: 2 rows\nsnapshot 2: 3 rows\ntotal: 134 cents\n"


def needs_shared_library(program):
    return bool(re.search(r"NEEDED.*libcenote\.so\.\d", run("readelf", "--dynamic", program)))


@pytest.mark.parametrize("static", [False, True])
def test_example_by_pkg_config(shared_library, tmp_path, static):
    environment = os.environ | {"PKG_CONFIG_PATH": str(shared_library.parent / "pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", *["--static"] * static, "cenote", env=environment).split()
    if static:
        flags[flags.index("-lcenote")] = "-l:libcenote.a"
    program = tmp_path / "orders"
    run(
        "cc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", ROOT / "examples/orders.c", *flags, "-o", program
    )
    assert needs_shared_library(program) != static
    check_example(program, tmp_path, shared_library.parent)


def test_example_by_cmake_package(prefix, tmp_path):
    run("cmake", "-G", "Ninja", "-S", ROOT / "examples", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    for name, shared in (("orders", True), ("orders_static", False)):
        assert needs_shared_library(tmp_path / name) == shared
        check_example(tmp_path / name, tmp_path)


def test_exactly_the_declared_functions_are_exported(prefix, shared_library):
    headers = "".join(path.read_text() for path in (prefix / "include/cenote").glob("*.h"))
    declared = set(re.findall(r"^CENOTE_API [^(]*?(\w+)\(", headers, re.MULTILINE))
    symbols = run("nm", "--dynamic", "--defined-only", shared_library).splitlines()
    assert {line.split()[2].partition("@")[0] for line in symbols if line.split()[1] != "A"} == declared
    assert all(name.startswith("cenote_") for name in declared)


def test_each_header_stands_alone_and_each_initialiser_is_whole(prefix):
    for header in (prefix / "include/cenote").glob("*.h"):
        source = f"#include <cenote/{header.name}>\ntypedef int not_empty;\n"
        for name in re.findall(r"#define (CENOTE_\w+)_INIT", header.read_text()):
            source += f"{name.lower()} some_{name.lower()} = {name}_INIT;\n"
        warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wpadded", "-Werror"]
        run("cc", "-std=c99", *warnings, "-fsyntax-only", f"-I{prefix}/include", "-xc", "-", input=source)


def test_the_umbrella_header_includes_all_the_others(prefix):
    folder = prefix / "include/cenote"
    included = set(re.findall(r'#include "cenote/(.*)"', (folder / "cenote.h").read_text()))
    assert included | {"cenote.h"} == {path.name for path in folder.glob("*.h")}
