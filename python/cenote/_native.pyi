# The extension. Each function binds the C function of the same name, and python/src/bind/ names its keywords.
from collections.abc import Callable
from typing import Any, final

from cenote._commit import Commit

@final
class Handle: ...

version: str

context_open: Callable[..., Handle]
close: Callable[..., None]

schema_names: Callable[..., list[str]]
stream_schema: Callable[..., object]
stream_export: Callable[..., object]
stream_pull: Callable[..., tuple[object, int]]
stream_values: Callable[..., list[dict[str, Any]] | None]

catalog_open: Callable[..., Handle]
catalog_list_databases: Callable[..., Handle]
catalog_create_database: Callable[..., None]
catalog_drop_database: Callable[..., None]
catalog_list_tables: Callable[..., Handle]
catalog_open_table: Callable[..., Handle]
catalog_create_table: Callable[..., Handle]
catalog_rename_table: Callable[..., None]
catalog_drop_table: Callable[..., None]
catalog_doctor: Callable[..., Handle]

table_open: Callable[..., Handle]
table_create: Callable[..., Handle]
table_drop: Callable[..., None]
table_reopen: Callable[..., Handle]
table_open_system: Callable[..., Handle]
table_info: Callable[..., tuple[Any, ...]]
table_schema: Callable[..., object]
table_describe: Callable[..., Handle]
table_doctor: Callable[..., Handle]

scan_open: Callable[..., Handle]
scan_reopen: Callable[..., Handle]
scan_snapshot_id: Callable[..., int]
scan_schema: Callable[..., object]
scan_read: Callable[..., Handle]
scan_count: Callable[..., int]
scan_explain: Callable[..., Handle]
scan_plan: Callable[..., int]
scan_get_split: Callable[..., tuple[bytes, int, int]]
scan_read_split: Callable[..., Handle]

writer_open: Callable[..., Handle]
writer_write: Callable[..., None]
writer_commit: Callable[..., Commit]
writer_prepare: Callable[..., bytes]
table_shard: Callable[..., Handle]
table_commit: Callable[..., Commit]
table_abort: Callable[..., None]

table_alter: Callable[..., None]
table_create_tag: Callable[..., None]
table_drop_tag: Callable[..., None]
table_list_tags: Callable[..., Handle]
table_create_branch: Callable[..., None]
table_rename_branch: Callable[..., None]
table_drop_branch: Callable[..., None]
table_list_branches: Callable[..., Handle]
table_fast_forward: Callable[..., tuple[Handle, int, int]]
table_rollback: Callable[..., tuple[Handle, int, int]]
table_restore: Callable[..., Commit]
table_set_consumer: Callable[..., None]
table_drop_consumer: Callable[..., None]
table_list_consumers: Callable[..., Handle]
table_log: Callable[..., Handle]

catalog_request: Callable[..., str]
catalog_credentials: Callable[..., tuple[dict[str, str], int]]
catalog_describe_database: Callable[..., Handle]
catalog_alter_database: Callable[..., None]
catalog_list_views: Callable[..., Handle]
catalog_create_view: Callable[..., None]
catalog_get_view: Callable[..., str]
catalog_alter_view: Callable[..., None]
catalog_rename_view: Callable[..., None]
catalog_drop_view: Callable[..., None]
catalog_list_functions: Callable[..., Handle]
catalog_create_function: Callable[..., None]
catalog_get_function: Callable[..., str]
catalog_alter_function: Callable[..., None]
catalog_drop_function: Callable[..., None]
table_list_partitions: Callable[..., Handle]
table_register_partition: Callable[..., None]
table_unregister_partition: Callable[..., None]
table_mark_partition_done: Callable[..., None]

file_read: Callable[..., Handle]
file_write: Callable[..., int]
