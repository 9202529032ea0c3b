"""Two catalog servers on one PostgreSQL, killed in turn under 16 writers. `./dev soak replicas` runs it at length."""

import contextlib
import itertools
import os
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from support.command import Cenote
from support.databases import PASSWORD, USER
from support.gateway import wait_until
from support.peers import Driver, Peer, PeerError
from support.served import Served

WRITERS = 16
PYPAIMON_WRITERS, KILLS, SECONDS_BETWEEN_KILLS = (8, 20, 3) if os.environ.get("CENOTE_SOAK") else (2, 4, 0.3)
TABLE = "db.t"
OUTCOME_UNKNOWN = 4  # the command's exit status


class Replicas:
    """Two servers that keep their addresses when they are restarted."""

    def __init__(self, folder, database):
        self.folder = folder
        self.uri = f"{database.uri}?user={USER}&password={quote(PASSWORD)}"
        self.servers = []

    def start(self, number, port=0):
        flags = ("--database", self.uri, "--no-credentials", "--listen", f"127.0.0.1:{port}")
        return Served(self.folder / f"replica-{number}", *flags, warehouse=self.folder / "warehouse")

    def kill_and_restart(self, number):
        assert self.servers[number].process.poll() is None, self.servers[number].log
        self.servers[number].kill()
        assert not re.findall(r".* 5\d\d [\d.]+ms\n", self.servers[number].log), "a replica failed by itself"
        self.servers[number] = self.start(number, self.servers[number].port)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.kill()


class Writer:
    """Commits one row at a time, to each replica in turn, and notes what it was told. With a driver it is PyPaimon."""

    def __init__(self, number, replicas, token, driver):
        self.number, self.replicas, self.token, self.driver = number, replicas, token, driver
        self.name = "pypaimon" if driver else "cenote"
        self.outcomes = []

    def commit(self, server, row):
        if not self.driver:
            status = server.cenote(self.token).write(TABLE, [row], status=None).status
            return {0: "done", OUTCOME_UNKNOWN: "unknown"}.get(status, "failed")
        catalog = {"metastore": "rest", "uri": server.url, "token.provider": "bear", "token": self.token}
        try:
            Peer(self.driver, "default", catalog).write(TABLE, [row])
        except PeerError:
            return "unknown"
        return "done"

    def run(self, stop):
        for turn in itertools.count():
            if stop.is_set():
                return
            server = self.replicas.servers[(self.number + turn) % 2]
            self.outcomes.append(self.commit(server, {"writer": self.number, "turn": turn}))


def wait_for_next_snapshot(folder):
    """Returns in the moment in which a commit is in storage and has most likely not been answered."""
    coming = folder / f"snapshot-{sum(1 for _ in folder.glob('snapshot-*')) + 1}"
    deadline = time.monotonic() + 60
    while not coming.exists():
        assert time.monotonic() < deadline, "commits have stopped"
        time.sleep(0.0001)


def test_no_commit_is_lost_or_doubled(tmp_path, postgresql):
    storage, stop = Cenote(tmp_path), threading.Event()
    with Replicas(tmp_path, postgresql) as replicas, contextlib.ExitStack() as stack:
        for number in range(2):
            replicas.servers.append(replicas.start(number))
        first, second = replicas.servers
        first.cenote()("db", "create", "db")
        second.cenote().create(TABLE, "writer INT, turn INT", options={"write-only": "true"})
        token = first.add_user("writer")
        second.grant("writer", "UPDATE", TABLE)
        drivers = [stack.enter_context(contextlib.closing(Driver("pypaimon"))) for _ in range(PYPAIMON_WRITERS)]
        for driver in drivers:
            driver.start()
        for driver in drivers:  # they are slow to start, and would miss the race
            assert Peer(driver, storage.warehouse).call("read", TABLE, columns=None, equals={}) == []
        writers = [Writer(n, replicas, token, driver) for n, driver in itertools.zip_longest(range(WRITERS), drivers)]
        with ThreadPoolExecutor(WRITERS) as pool:
            runs = [pool.submit(writer.run, stop) for writer in writers]
            try:
                for kill in range(KILLS):
                    time.sleep(SECONDS_BETWEEN_KILLS)
                    wait_for_next_snapshot(storage.table_path(TABLE) / "snapshot")
                    replicas.kill_and_restart(kill % 2)
                wait_until(lambda: len({writer.name for writer in writers if "done" in writer.outcomes}) == 2)
            finally:
                stop.set()
            for run in runs:
                run.result()
        rows = storage.read(TABLE)
        for server in replicas.servers:
            assert server.cenote(token).count(TABLE) == len(rows)

    copies = Counter((row["writer"], row["turn"]) for row in rows)
    seen = Counter(
        (writer.name, outcome, copies[writer.number, turn])
        for writer in writers
        for turn, outcome in enumerate(writer.outcomes)
    )
    print(f"\n{KILLS} kills; commits by client, what it was told, and copies in the table: {sorted(seen.items())}")
    assert {key[1:] for key in seen} <= {("done", 1), ("failed", 0), ("unknown", 0), ("unknown", 1)}, seen
    assert [row["delta_record_count"] for row in storage.read(f"{TABLE}$snapshots")] == [1] * len(rows)
    storage("verify", TABLE)
