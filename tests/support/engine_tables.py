"""Primary-key tables of every merge engine, aggregate function and bucket mode, with seeded rows for them."""

from collections.abc import Callable
from dataclasses import dataclass, field

ADDS = ["+I", "+U"]
ALL_KINDS = ["+I", "+I", "+U", "+U", "-U", "-D"]


def maybe(make):
    return lambda random: make(random) if random.random() < 0.75 else None


def one_of(*values):
    return maybe(lambda random: random.choice(values))


def list_of(make):
    return maybe(lambda random: [make(random) for _ in range(random.randrange(4))])


def map_of(make):
    return maybe(lambda random: [[key, make(random)] for key in random.sample(range(6), random.randrange(4))])


def row_of(**fields):
    return maybe(lambda random: {name: make(random) for name, make in fields.items()})


SMALL = one_of(*range(-4, 5))
RISING = one_of(*range(8))
TEXT = one_of("a", "b", "é", "a,c", "", " ", "b;a", "\U0001f600", "\uffee")
REAL = one_of(0.5, -1.25, 2.0, 0.0, -0.0, 0.1)
ELEMENT = row_of(k=one_of(1, 2, 3), s=RISING, v=TEXT)
ELEMENTS = "ARRAY<ROW<k INT, s INT, v STRING>>"
TIMED = map_of(row_of(v=SMALL, t=one_of("1", "10", "9", "\U0001f600", "\uffee")))


@dataclass
class Column:
    type: str
    make: Callable
    function: str | None = None
    options: dict = field(default_factory=dict)
    unordered: bool = False  # Java keeps its elements in a hash table


RETRACTING = {
    "sum_int": Column("INT", SMALL, "sum"),
    "sum_tiny": Column("TINYINT", one_of(-1, 0, 1, 2), "sum"),
    "sum_long": Column("BIGINT", one_of(2**40, -7, 1), "sum"),
    "sum_float": Column("FLOAT", REAL, "sum"),
    "sum_double": Column("DOUBLE", REAL, "sum"),
    "sum_decimal": Column("DECIMAL(12, 2)", one_of("1.25", "-0.01", "700.00"), "sum"),
    "sum_wide": Column("DECIMAL(20, 1)", one_of("4000000000000000000.5", "-0.1"), "sum"),
    "product_long": Column("BIGINT", one_of(1, -1, 2, 3), "product"),
    "product_double": Column("DOUBLE", one_of(0.5, -2.0, 3.0), "product"),
    "product_decimal": Column("DECIMAL(6, 2)", one_of("0.25", "-1.25", "80.00", "2.00"), "product"),
    "last": Column("STRING", TEXT, "last_value"),
    "last_present": Column("ARRAY<INT>", list_of(SMALL), "last_non_null_value"),
    "gathered": Column("ARRAY<STRING>", list_of(one_of("a", "b", "c")), "collect"),
    "gathered_once": Column("ARRAY<INT>", list_of(SMALL), "collect", {"distinct": "true"}, unordered=True),
    "merged": Column("MAP<INT, STRING>", map_of(TEXT), "merge_map", unordered=True),
    "nested": Column(ELEMENTS, list_of(ELEMENT), "nested_update"),
    "nested_by_key": Column(ELEMENTS, list_of(ELEMENT), "nested_update", {"nested-key": "k"}, unordered=True),
    "nested_in_order": Column(
        ELEMENTS,
        list_of(ELEMENT),
        "nested_update",
        {"nested-key": "k", "nested-sequence-field": "s", "nested-key-null-strategy": "ignore"},
        unordered=True,
    ),
    "nested_few": Column(ELEMENTS, list_of(ELEMENT), "nested_update", {"count-limit": 3}),
}
ADDING = {
    "least": Column("INT", SMALL, "min"),
    "least_text": Column("STRING", TEXT, "min"),
    "most_real": Column("DOUBLE", one_of(0.0, -0.0, -1.5, "NaN", "-Infinity"), "max"),
    "most_decimal": Column("DECIMAL(25, 2)", one_of("-1.00", "0.10", "12345678901234567890.12"), "max"),
    "most_time": Column("TIMESTAMP(6)", one_of("1969-12-31T23:59:59.999999", "2026-01-01T00:00:00"), "max"),
    "least_bytes": Column("BYTES", one_of("", "7f", "80", "7f00"), "min"),
    "first": Column("INT", SMALL, "first_value"),
    "first_present": Column("STRING", TEXT, "first_non_null_value"),
    "joined": Column("STRING", TEXT, "listagg"),
    "joined_once": Column("STRING", TEXT, "listagg", {"distinct": "true", "list-agg-delimiter": ";"}),
    "all_of": Column("BOOLEAN", one_of(True, True, True, False), "bool_and"),
    "any_of": Column("BOOLEAN", one_of(False, False, False, True), "bool_or"),
    "newest": Column("MAP<INT, ROW<v INT, t STRING>>", TIMED, "merge_map_with_keytime", unordered=True),
    "patched": Column(ELEMENTS, list_of(ELEMENT), "nested_partial_update", {"nested-key": "k"}, unordered=True),
}
PLAIN = {"a": Column("INT", SMALL), "b": Column("STRING", TEXT), "n": Column("INT", RISING)}
SUMS = PLAIN | {"total": Column("BIGINT", SMALL, "sum")}
GROUPED = PLAIN | {"c": Column("INT", SMALL), "m": Column("INT", RISING), "t": Column("STRING", one_of("x", "y"))}
GROUPS = {"fields.n.sequence-group": "a", "fields.m,t.sequence-group": "b"}


def ignoring_retracts(columns):
    return {
        name: Column(old.type, old.make, old.function, old.options | {"ignore-retract": "true"}, old.unordered)
        for name, old in columns.items()
    }


@dataclass
class Table:
    """Its columns come after `id INT` and `p STRING`."""

    engine: str
    columns: dict
    kinds: list
    options: dict = field(default_factory=dict)
    across_partitions: bool = False

    def create(self, writer, name):
        options = {"merge-engine": self.engine}
        for column_name, column in self.columns.items():
            settings = column.options | ({"aggregate-function": column.function} if column.function else {})
            options |= {f"fields.{column_name}.{key}": value for key, value in settings.items()}
        schema = ", ".join(["id INT, p STRING", *(f"`{name}` {column.type}" for name, column in self.columns.items())])
        # Some results depend on when records were merged, so compaction happens only where a test says.
        options |= {"num-sorted-run.compaction-trigger": 50, "num-levels": 4}
        layout = {"dynamic-bucket.target-row-num": 6} if self.across_partitions else {"bucket": 2}
        key = ["id"] if self.across_partitions else ["id", "p"]
        writer.create(name, schema, key, ["p"], options | layout | self.options)

    def new_rows(self, random, count=50):
        rows = [
            {"id": random.randrange(18), "p": random.choice("xy")}
            | {name: column.make(random) for name, column in self.columns.items()}
            for _ in range(count)
        ]
        return rows, [random.choice(self.kinds) for _ in rows]

    def settled(self, rows):
        """The rows with what has no order sorted."""
        loose = [name for name, column in self.columns.items() if column.unordered]
        return [row | {name: sorted(row[name], key=repr) for name in loose if row.get(name)} for row in rows]


KIND_FIELD = PLAIN | {"op": Column("STRING", lambda random: random.choice([*ALL_KINDS, "+i", "-d"]))}
# Merged retracts are retracted again, so an exact product would soon be divided by zero.
REPEATABLE = {name: column for name, column in RETRACTING.items() if name not in ("product_long", "product_decimal")}
IN_ONE_GROUP = {"fields.n.sequence-group": ",".join(["a", *REPEATABLE])}
IN_ONE_ADDING_GROUP = {"fields.n.sequence-group": ",".join(ADDING)}
REMOVING_GROUP = GROUPS | {"partial-update.remove-record-on-sequence-group": "m"}
DYNAMIC = {"bucket": -1, "dynamic-bucket.target-row-num": 5}
TABLES = {
    "deduplicate in dynamic buckets": Table("deduplicate", PLAIN, ALL_KINDS, DYNAMIC),
    "deduplicate by mod": Table("deduplicate", PLAIN, ALL_KINDS, {"bucket": 3, "bucket-function.type": "mod"}),
    "deduplicate by hive, descending": Table(
        "deduplicate",
        PLAIN,
        ALL_KINDS,
        {"bucket-function.type": "hive", "sequence.field": "n,a", "sequence.field.sort-order": "descending"},
    ),
    "deduplicate ignoring deletes": Table("deduplicate", PLAIN, ALL_KINDS, {"ignore-delete": "true"}),
    "deduplicate by a kind field": Table(
        "deduplicate", KIND_FIELD, ["+I"], {"rowkind.field": "op", "ignore-update-before": "true"}
    ),
    "deduplicate across partitions": Table("deduplicate", PLAIN, ALL_KINDS, across_partitions=True),
    "first-row": Table("first-row", PLAIN, ALL_KINDS, {"ignore-delete": "true", "changelog-producer": "lookup"}),
    "first-row across partitions": Table("first-row", PLAIN, ADDS, across_partitions=True),
    "partial-update by a field": Table("partial-update", PLAIN, ADDS, {"sequence.field": "n"}),
    "partial-update removing": Table(
        "partial-update", PLAIN, ALL_KINDS, {"partial-update.remove-record-on-delete": "true"}
    ),
    "partial-update in groups": Table("partial-update", GROUPED, ALL_KINDS, GROUPS | {"changelog-producer": "input"}),
    "partial-update removing by group": Table("partial-update", GROUPED, ALL_KINDS, REMOVING_GROUP),
    "partial-update retracting": Table("partial-update", PLAIN | REPEATABLE, ALL_KINDS, IN_ONE_GROUP),
    "partial-update aggregating": Table("partial-update", PLAIN | ADDING, ADDS, IN_ONE_ADDING_GROUP),
    # Java makes an insert of any record that it sends back to its old partition, even of a retract.
    "partial-update across partitions": Table("partial-update", PLAIN, ["+I"], across_partitions=True),
    "aggregation": Table("aggregation", PLAIN | RETRACTING | ADDING, ADDS),
    "aggregation retracting": Table("aggregation", PLAIN | RETRACTING | ignoring_retracts(ADDING), ALL_KINDS),
    "aggregation removing": Table("aggregation", SUMS, ALL_KINDS, {"aggregation.remove-record-on-delete": "true"}),
    "aggregation with lookups": Table(
        "aggregation", SUMS, ADDS, {"changelog-producer": "lookup", "fields.default-aggregate-function": "max"}
    ),
    "aggregation with vectors": Table("aggregation", SUMS, ADDS, DYNAMIC | {"deletion-vectors.enabled": "true"}),
    "aggregation by full compaction": Table("aggregation", SUMS, ALL_KINDS, {"changelog-producer": "full-compaction"}),
}
