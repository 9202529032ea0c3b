"""Threads, signals, forks and memory. What could hang or crash runs in a process of its own."""

import gc
import socket
import subprocess
import sys
import sysconfig
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import cenote
from support import BUILD
from support.layout import data_files


def script(source):
    """The command line of a Python that has the package and nothing else."""
    prelude = f"import os, signal, sys; sys.path.insert(0, {str(BUILD / 'python')!r}); import cenote\n"
    prelude += "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job ignores it
    return [sys.executable, "-S", "-u", "-c", prelude + textwrap.dedent(source)]


def run(source, *arguments):
    done = subprocess.run([*script(source), *arguments], capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
    return done.stdout.split("\n")[:-1]


@pytest.fixture
def silent_server():
    """Accepts connections, and answers none."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        endpoint = f"http://127.0.0.1:{listener.getsockname()[1]}"
        yield listener, {"s3.endpoint": endpoint, "s3.access-key": "a", "s3.secret-key": "b", "s3.region": "r"}


def test_no_other_library_is_needed(tmp_path):
    (tmp_path / "in.csv").write_text("id\n1\n")
    source = """
        os.chdir(sys.argv[1])
        cenote.write("lake/t", "in.csv", create=True)
        print(cenote.open("lake/t").scan().to_pylist())
        try:
            cenote.open("lake/t").scan().to_polars()
        except ImportError as error:
            print(error)
    """
    assert run(source, tmp_path) == ["[{'id': 1}]", "to_polars() needs polars: pip install polars"]


def test_python_runs_while_a_call_waits(tmp_path):
    source = """
        import threading
        os.mkfifo(pipe := sys.argv[1] + "/rows.csv")
        def feed():
            with open(pipe, "w") as file:
                file.write("id\\n" + "1\\n" * 200_000)
        threading.Timer(0.1, feed).start()
        print(cenote.write(sys.argv[1] + "/t", pipe, create=True).rows)
    """
    assert run(source, tmp_path) == ["200000"]


def test_threads_share_a_table(catalog):
    table = catalog.create_table("t", "id INT")
    scan, barrier = table.scan(), threading.Barrier(4)

    def work(number):
        barrier.wait()
        return [(table.write({"id": [number * 5 + i]}).outcome, scan.count()) for i in range(5)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [[("committed", 0)] * 5] * 4
    assert sorted(row["id"] for row in table.scan()) == list(range(20))


def test_ctrl_c_ends_an_endless_write(tmp_path):
    source = """
        import threading
        table = cenote.create(sys.argv[1] + "/t", "id INT", options={"target-file-size": "1 kb"})
        os.mkfifo(pipe := sys.argv[1] + "/rows.csv")
        def feed():
            with open(pipe, "w") as file:
                file.write("id\\n" + "1\\n" * 5_000_000)
                os.kill(os.getpid(), signal.SIGINT)
                while True:
                    file.write("1\\n" * 100_000)
        threading.excepthook = lambda _: None
        threading.Thread(target=feed, daemon=True).start()
        try:
            table.write(pipe)
        except KeyboardInterrupt:
            print("interrupted", table.snapshot_id, table.scan().count())
    """
    assert run(source, tmp_path) == ["interrupted None 0"]
    assert data_files(tmp_path / "t") == []


def test_ctrl_c_ends_a_wait_for_a_server(silent_server):
    listener, options = silent_server
    source = f"""
        try:
            cenote.open("s3://lake/t", {options})
        except KeyboardInterrupt:
            print("interrupted")
    """
    with subprocess.Popen(script(source), stdout=subprocess.PIPE, text=True) as process:
        try:
            with listener.accept()[0] as connection:
                assert connection.recv(1)
                process.send_signal(2)
                assert process.communicate(timeout=20)[0] == "interrupted\n"
        finally:
            process.kill()


@pytest.mark.parametrize("number", ["SIGINT", "SIGALRM"])
def test_a_signal_whose_handler_raises_ends_a_wait_for_changes(orders, number):
    source = f"""
        import site, threading
        site.addsitedir({sysconfig.get_path("purelib")!r})
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        batches = cenote.open(sys.argv[1], {{"continuous.discovery-interval": "1 h"}}).follow(after=2)
        try:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.{number}]).start()
            next(batches)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run(source, orders.location) == ["interrupted"]


def test_after_a_fork_a_handle_works_or_says_so(orders):
    source = """
        import threading
        catalog = cenote.connect(sys.argv[1], threads=4)
        table = catalog.table("shop.orders")
        scan, writer = table.scan(batch_rows=1), table.writer()
        rows = iter(scan)
        next(rows)
        writer.write(scan)
        def churn():
            while True:
                scan.to_pylist()
        threading.Thread(target=churn, daemon=True).start()
        for _ in range(20):
            if os.fork() == 0:
                print(catalog.list_tables("shop"), scan.count(), table.write(scan).rows, end=" ")
                for use in (lambda: next(rows), writer.commit):
                    try:
                        use()
                    except cenote.ForkSafetyError:
                        print("refused", end=" ")
                print()
                sys.exit()
            assert os.wait()[1] == 0
        print(len(list(rows)), writer.commit().rows)
    """
    warehouse = orders.location.removesuffix("/shop.db/orders")
    assert run(source, warehouse) == ["['orders'] 3 3 refused refused "] * 20 + ["2 3"]


def test_ten_thousand_cycles_do_not_grow_memory(orders):
    source = """
        def resident_kib():
            with open("/proc/self/statm") as file:
                return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE") // 1024
        def cycles(count):
            for i in range(count):
                scan = cenote.connect(sys.argv[1]).table("shop.orders").scan(where="id > 1")
                assert len(scan.to_pylist()) == 2 if i % 2 else scan.__arrow_c_stream__()
                try:
                    scan._table.scan(["none"])
                except cenote.InvalidError:
                    pass
            return resident_kib(), sys.getallocatedblocks(), len(os.listdir("/proc/self/fd"))
        before = cycles(1000)
        print(*(after - start for start, after in zip(before, cycles(10_000))), sep="\\n")
    """
    kib, objects, descriptors = map(int, run(source, orders.location.removesuffix("/shop.db/orders")))
    assert kib < 300  # the smallest leak, 32 bytes a cycle, would exceed this
    assert (objects < 1000, descriptors) == (True, 0)


def test_a_batch_outlives_its_scan_table_and_catalog(tmp_path):
    catalog = cenote.connect(tmp_path)
    table = catalog.create_table("t", "n INT, s STRING")
    expected = {"n": list(range(50_000)), "s": [f"row {n}" for n in range(50_000)]}
    table.write(expected)
    batches = table.scan(batch_rows=1000).to_batches()
    batch = next(batches)
    catalog.drop_table("t")
    del batches, table, catalog
    cenote._access._contexts.clear()
    gc.collect()
    cenote.write(tmp_path / "other", {"n": [-1] * 50_000, "s": ["reused"] * 50_000}, create=True)
    assert batch.to_pydict() == {name: values[:1000] for name, values in expected.items()}
