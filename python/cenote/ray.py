"""Reads, writes and compacts a table on a Ray cluster.

The driver plans and commits. Each task opens the table for itself, with the driver's options, so it fetches and renews
its own credentials. A task's files are unseen until the driver commits the message that the task returned, so a task
that is killed or run again changes nothing.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from cenote import _commit, _native
from cenote._commit import Commit, Mode, WriteOptions
from cenote._rows import pull_all
from cenote._scan import Scan, Split
from cenote._table import Table
from cenote._writer import Writer
from cenote.errors import ConflictError, Error, InvalidError, UnsupportedError

try:
    import pyarrow
    import pyarrow.compute
    import ray
    import ray.data
    from ray.data.block import BlockAccessor, BlockMetadata
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("cenote.ray needs Ray Data: pip install 'ray[data]'", name=error.name) from error

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["compact", "read", "write"]

_Item = TypeVar("_Item")

# Of rows in memory. Less is not worth a writer of its own, and more is too much for one task to divide.
_MIN_SHARD_BYTES = 64 << 20
_MAX_DIVIDED_BYTES = 256 << 20


def _runs(items: Sequence[_Item], count: int) -> list[Sequence[_Item]]:
    """At most `count` stretches of nearly equal length, none empty."""
    count = min(count, len(items))
    return [items[len(items) * i // count : len(items) * (i + 1) // count] for i in range(count)]


def _threads(ray_remote_args: Mapping[str, Any]) -> int:
    return max(1, int(ray_remote_args.get("num_cpus") or 1))


def _remote(function: Callable[..., object], ray_remote_args: Mapping[str, Any]) -> Any:
    return ray.remote(function).options(**ray_remote_args)


def _cluster_cpus() -> int:
    if not ray.is_initialized():
        ray.init()
    return max(1, int(ray.cluster_resources().get("CPU", 1)))


def _read_splits(scan: Scan, splits: Sequence[Split]) -> Iterator[pyarrow.Table]:
    is_empty = True
    for split in splits:
        for batch in scan.read_split(split).to_batches():
            is_empty = False
            yield pyarrow.Table.from_batches([batch])
    if is_empty:  # Ray learns the columns from a block
        yield scan.schema.empty_table()


class _Source(ray.data.Datasource):  # type: ignore[misc]
    def __init__(self, scan: Scan, splits: list[Split]) -> None:
        super().__init__()
        self._scan = scan
        self._splits = splits

    def get_name(self) -> str:
        return "Cenote"

    def estimate_inmemory_data_size(self) -> int:
        return sum(split.size_bytes for split in self._splits)

    def get_read_tasks(
        self, parallelism: int, per_task_row_limit: int | None = None, data_context: object = None
    ) -> list[Any]:
        # A split's rows are those before merging and filtering, and Ray would take them for the count.
        return [
            ray.data.ReadTask(
                functools.partial(_read_splits, self._scan, splits),
                BlockMetadata(
                    num_rows=None, size_bytes=sum(s.size_bytes for s in splits), input_files=None, exec_stats=None
                ),
                per_task_row_limit=per_task_row_limit,
            )
            for splits in _runs(self._splits, max(parallelism, 1))
        ]


def read(source: Table | Scan, *, ray_remote_args: Mapping[str, Any] | None = None) -> ray.data.Dataset:
    """The rows of a scan, or of a table's latest snapshot, as a Dataset.

    Args:
        source: `table.scan(...)` chooses columns, rows and the snapshot.
        ray_remote_args: For `ray.remote`. A task works on as many threads as it has `num_cpus`.
    """
    scan = source.scan() if isinstance(source, Table) else source
    if not isinstance(scan, Scan):
        raise TypeError(f"expected a Table or a Scan, not {type(source).__name__}")
    try:
        splits = scan.splits()
    except UnsupportedError:  # what has no splits, as most system tables, is read by the driver
        splits = []
    if not splits:
        return ray.data.from_arrow(scan.to_arrow())
    ray_remote_args = dict(ray_remote_args or {})
    portable = copy.copy(scan)
    portable._table = scan._table._portable(_threads(ray_remote_args))
    dataset = ray.data.read_datasource(_Source(portable, splits), ray_remote_args=ray_remote_args or None)
    limit = scan._selection["limit"]
    return dataset if limit is None else dataset.limit(limit)


def _unchanged(table: Table) -> Table:
    """Opens the table in a task. All tasks of one commit must see the schema that the driver saw."""
    planned = table._info.schema_id
    table._open_here()
    if table._info.schema_id != planned:
        raise ConflictError("the table was altered during the job", table._title)
    return table


def _write_blocks(table: Table, mode: Mode, options: Any, blocks: Iterable[pyarrow.Table]) -> bytes:
    with Writer(_unchanged(table), mode, options) as writer:
        writer.write(block for block in blocks if block.num_rows)
        return writer.prepare()


class _Sink(ray.data.Datasink):  # type: ignore[misc]
    """For a table without buckets, where any task may write any row."""

    messages: list[bytes]

    def __init__(self, table: Table, mode: Mode, options: WriteOptions) -> None:
        self._write = functools.partial(_write_blocks, table, mode, options)

    def get_name(self) -> str:
        return "Cenote"

    def write(self, blocks: Iterable[Any], ctx: object) -> bytes:
        return self._write(BlockAccessor.for_block(block).to_arrow() for block in blocks)

    def on_write_complete(self, write_result: Any) -> None:
        self.messages = list(write_result.write_returns)


def _divide(table: Table, arguments: dict[str, Any], *blocks: pyarrow.Table) -> tuple[Any, ...]:
    """Nothing, which tells the driver of success, and then a list of blocks for each shard. Rows keep their order."""
    shards: list[list[pyarrow.Table]] = [[] for _ in range(arguments["shard_count"])]
    handle = _unchanged(table)._handle
    for _, alike in itertools.groupby((block for block in blocks if block.num_rows), lambda block: block.schema):
        rows = pyarrow.concat_tables(alike)
        stream = _native.table_shard(table=handle, rows=rows.__arrow_c_stream__(), **arguments)
        numbers = pyarrow.table(pull_all(stream)).column(0)
        order, start = pyarrow.compute.sort_indices(numbers), 0
        for shard, count in sorted((each["values"], each["counts"]) for each in numbers.value_counts().to_pylist()):
            shards[shard].append(rows.take(order.slice(start, count)))
            start += count
    return None, *shards


def _write_shard(table: Table, mode: Mode, options: Any, parts: list[Any]) -> bytes:
    """`parts` are references, fetched one at a time, to blocks or to lists of them."""
    fetched = map(ray.get, parts)
    blocks = (block for part in fetched for block in (part if isinstance(part, list) else [part]))
    return _write_blocks(table, mode, options, blocks)


def _gather(table: Table, tasks: list[Any]) -> list[bytes]:
    """The messages of all tasks. If one fails, the others are stopped and the finished ones' files deleted."""
    try:
        return list(ray.get(tasks))
    except BaseException:
        finished, running = ray.wait(tasks, num_returns=len(tasks), timeout=0)
        for task in running:
            ray.cancel(task)
        for task in finished:
            with contextlib.suppress(Exception):
                table.abort([ray.get(task)])
        raise


def _write_by_bucket(
    dataset: ray.data.Dataset, table: Table, mode: Mode, options: WriteOptions, shards: int | None, ray_remote_args: Any
) -> list[bytes]:
    dataset = dataset.materialize()
    blocks, size_bytes, cpus = dataset.to_arrow_refs(), dataset.size_bytes() or 0, _cluster_cpus()
    shards = shards or max(1, min(cpus // _threads(ray_remote_args), size_bytes // _MIN_SHARD_BYTES))
    portable = table._portable(_threads(ray_remote_args))
    parts = [blocks]
    if shards > 1:
        arguments = {**_commit.arguments(options, mode), "shard_count": shards, "snapshot": table.snapshot_id}
        divide = _remote(_divide, {**ray_remote_args, "num_returns": shards + 1})
        runs = _runs(blocks, max(cpus, math.ceil(size_bytes / _MAX_DIVIDED_BYTES)))
        divided = [divide.remote(portable, arguments, *run) for run in runs]
        ray.get([results[0] for results in divided])
        parts = [[results[shard + 1] for results in divided] for shard in range(shards)]
    write_shard = _remote(_write_shard, ray_remote_args)
    tasks = [
        write_shard.remote(portable, mode, {**options, "shard": shard, "shard_count": shards}, parts[shard])
        for shard in range(shards)
    ]
    return _gather(table, tasks)


def _commit_once(table: Table, messages: list[bytes], mode: Mode, options: WriteOptions) -> Commit:
    try:
        return table.commit(messages, mode, **options)
    except (ConflictError, InvalidError):  # after any other failure, a snapshot may name the files
        with contextlib.suppress(Error):
            table.abort(messages)
        raise


def _check_shards(shards: int | None) -> None:
    if shards is not None and (not isinstance(shards, int) or shards < 1):
        raise InvalidError(f"shards must be a whole number of at least 1, not {shards!r}")


def write(
    dataset: ray.data.Dataset,
    table: Table,
    mode: Mode = "append",
    *,
    shards: int | None = None,
    ray_remote_args: Mapping[str, Any] | None = None,
    **options: Unpack[WriteOptions],
) -> Commit:
    """Writes a Dataset as one commit. See `Table.write`.

    A table with a primary key or with buckets has its rows shuffled, so that each bucket gets one writer. The last row
    of a key wins, in the order that Ray yields the rows.

    Args:
        dataset: The rows.
        table: Where they go.
        mode: "append", "overwrite" or "overwrite_dynamic".
        shards: The number of writers after a shuffle. By default one for each 64 MiB, up to the cluster's CPUs.
        ray_remote_args: For `ray.remote`. A task works on as many threads as it has `num_cpus`.
        **options: See `WriteOptions` and `CommitOptions`. There is no dry run.
    """
    _check_shards(shards)
    if options.get("dry_run"):
        raise InvalidError("a write on Ray has no dry run")
    table.writer(mode, **options).close()  # refuses a bad option or table before any task starts
    ray_remote_args = dict(ray_remote_args or {})
    if table.primary_key or int(table.options.get("bucket", -1)) > 0:
        messages = _write_by_bucket(dataset, table, mode, options, shards, ray_remote_args)
    else:
        sink = _Sink(table._portable(_threads(ray_remote_args)), mode, options)
        dataset.write_datasink(sink, ray_remote_args=ray_remote_args)
        messages = sink.messages
    return _commit_once(table, messages, mode, options)


def _compact_shard(table: Table, arguments: dict[str, Any]) -> bytes:
    return _native.table_prepare_compaction(table=_unchanged(table)._handle, **arguments)


def compact(
    table: Table,
    *,
    full: bool = False,
    partition: Mapping[str, object] | None = None,
    shards: int | None = None,
    ray_remote_args: Mapping[str, Any] | None = None,
) -> Commit:
    """Compacts the buckets in tasks, and commits once. See `Table.compact`.

    If another compaction has replaced the same files meanwhile, it raises ConflictError and changes nothing.

    Args:
        table: What to compact.
        full: Merge every bucket completely.
        partition: Values of some or all partition columns.
        shards: The number of tasks. By default, as many as the cluster can run at once.
        ray_remote_args: For `ray.remote`. A task works on as many threads as it has `num_cpus`.
    """
    _check_shards(shards)
    ray_remote_args = dict(ray_remote_args or {})
    threads = _threads(ray_remote_args)
    shards = shards or max(1, _cluster_cpus() // threads)
    arguments = {"full": full, "partition": _commit.partition_text(partition), "shard_count": shards}
    task = _remote(_compact_shard, ray_remote_args)
    tasks = [task.remote(table._portable(threads), {**arguments, "shard": shard}) for shard in range(shards)]
    return _commit_once(table, _gather(table, tasks), "append", {})
