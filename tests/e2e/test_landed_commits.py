"""A change that has landed never looks failed, whatever happens while it is reported."""

import shutil
import subprocess
from pathlib import Path

import pytest

# Each makes snapshot 3.
COMMITS = {
    "write": ("write", "t", "rows.csv"),
    "update": ("update", "t", "--assign", "v = 'z'", "--where", "id = 1"),
    "compact": ("compact", "t", "--full"),
    "restore": ("restore", "t", "--snapshot", "1"),
    "merge": ("branch", "merge", "t", "b"),
}
MOVES = {
    "fast-forward": ("branch", "fast-forward", "t", "b"),
    "rollback": ("rollback", "t", "--snapshot", "1", "--yes"),
}


@pytest.fixture(autouse=True)
def table(cenote):
    cenote.create("t", "id INT, v STRING", primary_key=["id"], options={"bucket": 1})
    cenote.write("t", [{"id": 1, "v": "a"}])
    cenote.write("t", [{"id": 2, "v": "b"}])
    cenote("branch", "create", "t", "b")
    cenote.write("t$branch_b", [{"id": 3, "v": "c"}])
    (cenote.folder / "rows.csv").write_text("id,v\n4,d\n")


@pytest.fixture(scope="module")
def no_memory(tmp_path_factory):
    library = tmp_path_factory.mktemp("preloaded") / "no_memory.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("no_memory.c")], check=True)
    return str(library)


@pytest.mark.parametrize("name", COMMITS)
def test_memory_runs_out_after_the_snapshot_is_there(cenote, no_memory, name):
    copy = shutil.copytree(cenote.warehouse, cenote.folder / "copy")
    snapshot = cenote.table_path("t") / "snapshot" / "snapshot-3"

    def run(spare):
        shutil.rmtree(cenote.warehouse)
        shutil.copytree(copy, cenote.warehouse)
        shortage = {"LD_PRELOAD": no_memory, "NO_MEMORY_AFTER": str(snapshot), "NO_MEMORY_SPARE": str(spare)}
        done = cenote("--threads", 1, *COMMITS[name], environment=shortage, status=None)
        assert snapshot.exists()
        return done

    total = int(run(10**9).stderr.rpartition("allocations: ")[2])
    warnings = 0
    for spare in [0, total // 3, total // 2, *(max(0, total - short) for short in range(1, 40, 4))]:
        done = run(spare)
        warned = "snapshot 3 is committed, but its report was not printed" in done.stderr
        warnings += warned
        if "is visible but may not be durable" in done.stderr:  # it ran out before the directory was synced
            assert done.status == 4
        else:
            assert done.status == 0, done.stderr
            assert warned or done.stdout.split("\n")[1].split(",")[1] == "3"
    assert warnings > 0


@pytest.mark.parametrize("name", COMMITS | MOVES)
def test_the_report_cannot_be_written(cenote, name):
    before = cenote("log", "t").stdout
    done = cenote(*(COMMITS | MOVES)[name], "--output", "rows.csv/report.csv")
    assert "is committed, but its report was not printed" in done.stderr
    assert cenote("log", "t").stdout != before


def test_a_report_of_no_change_may_fail(cenote):
    cenote(*COMMITS["write"], "--dry-run", "--output", "rows.csv/report.csv", status=1)
