"""The manual's shell and C examples run, and print what it says. tests/python runs those in Python."""

import contextlib
import os
import pty
import re
import shutil
import subprocess

import pytest

from support import BUILD, LOOPBACK_ONLY, ROOT, need

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# These lines build or install Cenote. ./dev itself, test_build.py and test_installed_library.py do that.
BUILDING = re.compile(r"^(\./dev|cmake|cc) .*\n", re.MULTILINE)

FILES = """
printf 'id,day,customer,status,note,total\\n1,3,ada,cancelled,,150\\n2,3,bo,new,x,20\\n' > orders.csv
printf 'id,day,customer,status,note,total\\n3,4,cy,new,,5\\n' > may.csv
"""
ORDERS = "cenote write shop.orders orders.csv --create --primary-key id,day --partition-by day --set bucket=1\n"
# What a page takes for granted, where that is not ORDERS.
BEFORE = {
    "README.md": "",
    "getting-started.md": "",
    "command.md": "",
    "server.md": "",
    "stores.md": """
export CENOTE_ACCESS_KEY=admin CENOTE_SECRET_KEY=change-me
mkdir -p served/lake
cenote gateway served &
export AWS_ENDPOINT_URL=http://127.0.0.1:9000 AWS_ACCESS_KEY_ID=admin AWS_SECRET_ACCESS_KEY=change-me
""",
    "rest.md": ORDERS
    + """
export CENOTE_ADMIN_TOKEN=choose-a-long-random-token
cenote serve warehouse --name sales &
""",
}
# What stands in for the parts of an example that cannot run as they are.
STAND_INS = {
    "rest.md": {"https://catalog.example.com CENOTE_TOKEN=…": "http://127.0.0.1:8080 CENOTE_TOKEN=$CENOTE_ADMIN_TOKEN"},
    "changes.md": {"--follow": "--follow --to 3"},
    "branches.md": {
        "cenote alter": "cenote alter shop.orders drop-column note add-column 'address ROW<zip INT>'\ncenote alter"
    },
}
START = """
set -eo pipefail
trap 'kill $(jobs -p) 2> /dev/null || true; wait' EXIT
listens() { until (: > "/dev/tcp/127.0.0.1/$1") 2> /dev/null; do kill -0 $!; sleep 0.02; done; }
"""


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", PAGES[page].read_text(), re.MULTILINE | re.DOTALL)


def shell_of(page):
    typed = [line for block in blocks(page, "console") for line in re.findall(r"^\$ (.*\n)", block, re.MULTILINE)]
    return BUILDING.sub("", "".join(blocks(page, "sh") + typed))


def on_a_terminal(command, **arguments):
    master, slave = pty.openpty()
    shown = b""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=slave, **arguments) as process:
        os.close(slave)
        with contextlib.suppress(OSError):  # the end, on a terminal
            while chunk := os.read(master, 65536):
                shown += chunk
        os.close(master)
    return process.returncode, re.sub(r" *\r\n", "\n", shown.decode())


@pytest.mark.parametrize("page", [page for page in PAGES if shell_of(page)])
def test_the_shell_examples_of(page, cenote):
    examples = shell_of(page)
    for written, stand_in in STAND_INS.get(page, {}).items():
        assert written in examples
        examples = examples.replace(written, stand_in)
    script = START + FILES + BEFORE.get(page, ORDERS) + examples
    script = re.sub(r"(cenote serve .*&)\n", r"\1 listens 8080\n", script)
    script = re.sub(r"(cenote gateway .*&)\n", r"\1 listens 9000\n", script)
    command = ["bash", "-c", script]
    environment = cenote.environment | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    if "& listens" in script:  # on the usual ports, so in a network of their own
        need(subprocess.run([LOOPBACK_ONLY, "true"], env=environment).returncode == 0, "a network namespace")
        command.insert(0, LOOPBACK_ONLY)
    shutil.copytree(ROOT / "examples", cenote.folder / "examples")
    with (cenote.folder / "messages").open("w+") as messages:
        status, shown = on_a_terminal(command, cwd=cenote.folder, env=environment, stderr=messages)
        messages.seek(0)
        said = messages.read()
    assert status == 0, said
    assert "warning" not in said
    for expected in blocks(page, "text") + [re.sub(r"(?m)^\$ .*\n", "", block) for block in blocks(page, "console")]:
        assert f"\n{expected}" in f"\n{shown}"


PROGRAM = """
#include <cenote/cenote.h>
static cenote_context *context;
static cenote_error err;
static int read_part(int64_t id, struct ArrowArrayStream *rows) {
    return id < 2 && cenote_file_read(context, "orders.csv", NULL, rows, &err) == CENOTE_OK;
}
int main(void) {
    cenote_table *table;
    cenote_writer *writer;
    struct ArrowArrayStream input, output, rows;
    int64_t id;
    if (cenote_context_open(NULL, &context, &err) != CENOTE_OK || !read_part(0, &input)) return 1;
    EXAMPLES
    return cenote_file_write_descriptor(context, 1, &output, NULL, NULL, &err);
}
"""


def test_the_c_examples(cenote):
    assert [page for page in PAGES if blocks(page, "c")] == ["c-api.md"]
    source = PROGRAM.replace("EXAMPLES", "".join(f"{{\n{block}}}\n" for block in blocks("c-api.md", "c")))
    flags = ["-Wall", "-Werror", f"-I{ROOT / 'include'}", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lcenote"]
    subprocess.run(["cc", "-xc", "-", *flags], input=source, text=True, cwd=cenote.folder, check=True)
    (cenote.folder / "orders.csv").write_text("id,total\n1,150\n2,20\n")
    cenote.create("lake/orders", "id BIGINT, total BIGINT")
    done = subprocess.run(["./a.out"], cwd=cenote.folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "id,total\n1,150\n", "")
    assert cenote.count("lake/orders") == 6


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], target


def test_the_readme_leads_to_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)", PAGES["README.md"].read_text())) == PAGES.keys() - {"README.md"}
