"""Tries what `./dev package` left in dist/. That command runs this file; it takes too long for `./dev test`."""

import re
import sys
import zipfile

from support import ROOT
from support.gateway import Gateway
from support.main_job import command_job, fresh_environment, run, whole_job

C_RUNTIME = r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|z|expat|gcc_s|stdc\+\+))\.so\.\d+"


def test_the_wheel_needs_none_of_the_libraries_that_it_was_built_with(tmp_path):
    (wheel,) = (ROOT / "dist").glob("*-abi3-manylinux*.whl")
    programs = fresh_environment(tmp_path)
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-index", wheel)
    whole_job(programs, tmp_path)

    with zipfile.ZipFile(wheel) as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
    assert {"py.typed", "_native.pyi"} <= names
    for library in (tmp_path / "fresh").rglob("*.so*"):
        for needed in re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", library)):
            assert needed in names or re.fullmatch(C_RUNTIME, needed), f"{library.name} needs {needed}"


def test_the_wheel_has_the_libraries_that_are_loaded_on_first_use(tmp_path):
    (wheel,) = (ROOT / "dist").glob("*.whl")
    programs = fresh_environment(tmp_path)
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-index", wheel)
    # The loader tries this folder first, and gives a name up when the file that has it is no library.
    (tmp_path / "broken").mkdir()
    for name in ("libcurl.so.4", "libcurl-gnutls.so.4", "libcrypto.so.3", "libcrypto.so.1.1", "libsqlite3.so.0"):
        (tmp_path / "broken" / name).write_text("not a library")
    without = ["env", f"LD_LIBRARY_PATH={tmp_path / 'broken'}"]
    source = """
import ast, re, sys, cenote
cenote.create(sys.argv[1], "id INT", options=ast.literal_eval(sys.argv[2]))
cenote.connect("w", {"metastore": "jdbc", "uri": "jdbc:sqlite:catalog.db"}).create_table("t", "id INT")
print(*{line.split()[-1] for line in open("/proc/self/maps") if re.search("lib(curl|crypto|sqlite)", line)})
"""
    with Gateway(tmp_path) as gateway:
        location, options = gateway.s3.fresh_location(), gateway.s3.options
        loaded = run(*without, programs / "python", "-c", source, location, options, cwd=tmp_path).split()
        assert {path.split("/")[-2] for path in loaded} == {"cenote.libs"}
        settings = [part for key, value in options.items() for part in ("-o", f"{key}={value}")]
        assert run(*without, programs / "cenote", *settings, "read", location, "--count") == "0\n"


def test_the_wheel_has_the_licence_of_every_library_in_it():
    (wheel,) = (ROOT / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        (record,) = (archive.read(name).decode() for name in names if name.endswith("/RECORD"))
        files = [name for name in names if "/licenses/bundled/" in name and not name.endswith("/")]
        texts = {name.partition("/bundled/")[2]: archive.read(name).decode() for name in files}
    assert all(f"{name},sha256=" in record for name in files)
    copies = [
        re.sub(r"-[0-9a-f]{8}", "", name.rpartition("/")[2]) for name in names if re.search(r"-[0-9a-f]{8}\.", name)
    ]
    assert any(name.startswith("libzstd") for name in copies)
    for line in run("dpkg-query", "--search", *(f"*/{name}" for name in copies)).splitlines():
        package = line.partition(":")[0]
        assert "copyright" in texts[f"{package}/copyright"].lower()
        assert f"\n{package} " in texts["README"]
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts["common-licenses/LGPL-2.1"]


def test_the_debian_package(tmp_path):
    (package,) = (ROOT / "dist").glob("*.deb")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    command_job(tmp_path / "root/usr/bin/cenote", tmp_path)
    assert {"libzstd1", "libcurl4"} <= set(re.split("[, ]+", run("dpkg-deb", "--field", package, "Depends").strip()))
    names = {path.name for path in (tmp_path / "root/usr").rglob("*")}
    assert {"libcenote.so.0", "cenote.h", "cenote.pc", "cenote.1", "_cenote", "copyright"} <= names
