"""Installing from source, by pip and by CMake. packages.py tries the wheel and the Debian package."""

import re
import shutil
import subprocess
import sys

import pytest

from support import BUILD, ROOT, need
from support.main_job import ENVIRONMENT, command_job, fresh_environment, run, whole_job


def test_pip_installs_the_module_and_the_command_from_a_git_url(tmp_path):
    git = ["git", "-C", ROOT, f"--git-dir={tmp_path / 'cenote.git'}", f"--work-tree={ROOT}"]
    run(*git, "init")
    run(*git, "add", "--all")
    run(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--message=the working tree")
    # With the folder's name, the compiler and the flags of the main build, ccache has every object already.
    alike = re.findall(
        r"^(CENOTE_WERROR|CENOTE_CCACHE|CMAKE_C_COMPILER):\w+=(.*)",
        (BUILD / "CMakeCache.txt").read_text(),
        re.MULTILINE,
    )
    settings = ["build-dir=build", *(f"cmake.define.{name}={value}" for name, value in alike)]
    programs = fresh_environment(tmp_path)
    offline = ["--no-index", "--no-build-isolation", "--ignore-installed", "--prefix", programs.parent]
    url = f"git+file://{tmp_path / 'cenote.git'}"
    run(sys.executable, "-m", "pip", "install", *offline, *(f"--config-settings={each}" for each in settings), url)
    whole_job(programs, tmp_path)


def test_missing_libraries_are_named_with_their_packages(tmp_path):
    hidden = {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    done = subprocess.run(
        ["cmake", "-S", ROOT, "-B", tmp_path / "out", "-DCMAKE_IGNORE_PATH=/usr/include;/include"],
        env=ENVIRONMENT | hidden,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    named = re.search(r"apt-get install (.*)", done.stderr)[1].split()
    assert {"libzstd-dev", "libcurl4-openssl-dev", "libsnappy-dev", "libsqlite3-dev"} <= set(named)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


def test_cmake_installs_a_command_that_works(prefix, tmp_path):
    command_job(prefix / "bin/cenote", tmp_path)


def test_the_man_page_has_every_command(prefix):
    need(shutil.which("groff"), "groff")
    groff = ["groff", "-man", "-ww", "-Tascii", "-P-cbu", prefix / "share/man/man1/cenote.1"]
    done = subprocess.run(groff, capture_output=True, text=True, check=True)
    overview = run(prefix / "bin/cenote", "--help").split("Commands:\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  ([a-z][a-z -]*[a-z])\b", overview, re.MULTILINE)
    assert (done.stderr, len(commands) > 20) == ("", True)
    assert [name for name in commands if f"\n   {name.split('  ')[0]}" not in done.stdout] == []
    assert "--overwrite[=all|dynamic]" in done.stdout


SHELLS = {
    "bash": """source "$1/share/bash-completion/completions/cenote"; COMP_WORDS=(cenote "${@:2}")
        COMP_CWORD=$(($# - 1)); _cenote; echo "${COMPREPLY[@]}" """,
    "zsh": """fpath=("$1/share/zsh/site-functions"); autoload _cenote; words=(cenote "${@:2}"); CURRENT=$#
        _files() { :; }; _describe() { echo ${(M)${${(P)2}%%:*}:#$words[-1]*}; }; _cenote""",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_completion(prefix, shell):
    need(shutil.which(shell), shell)

    def offers(*words):
        return run(shell, "-c", SHELLS[shell], shell, prefix, *words).split()

    assert offers("wr") == ["write"]
    assert offers("-w", "read", "ta") == ["tag"]
    assert offers("tag", "") == ["create", "list", "drop"]
    assert offers("tag", "create", "t", "--sn") == ["--snapshot"]
    assert offers("read", "t", "--w") == ["--warehouse", "--where"]
    assert offers("read", "t", "--format", "js") == ["json", "jsonl"]
    assert offers("write", "t", "") == offers("-w", "") == []
