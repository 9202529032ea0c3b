"""Rows that carry kinds: Debezium's events, and the records and options that a merge engine refuses."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.layout import file_names
from support.rows import assert_same_rows, json_lines, records

DEBEZIUM = ["-", "--input-format", "debezium-json"]


def event(op, before=None, after=None):
    return {"before": before, "after": after, "source": {"db": "shop", "op": "x"}, "op": op, "ts_ms": 1}


def test_events_apply_in_order(cenote):
    one, two, three = records("id v", (1, "a"), (2, "b\n"), (3, None))
    events = [
        event("r", after=one),
        event("c", after=two),
        {"schema": None, "payload": event("c", after=three)},
        event("u", one, one | {"v": "c"}),
        event("u", None, three | {"v": "d"}),
        event("d", two),
        None,
        {"schema": None, "payload": None},
    ]
    cenote("write", "t", *DEBEZIUM, "--create", "--primary-key", "id", input=json_lines(events))
    assert cenote.read("t") == records("id v", (1, "c"), (3, "d"))
    pretty = "".join(json.dumps(each, indent=2) + "\r\n" for each in events)
    kinds = [row["rowkind"] for row in cenote.rows("cat", *DEBEZIUM, input=pretty)]
    assert kinds == ["+I", "+I", "+I", "-U", "+U", "+U", "-D"]
    assert "Nothing to commit" in cenote("write", "t", *DEBEZIUM, input="null\n").stderr


def test_many_events_span_chunks(cenote):
    events = (event("u", {"id": i % 100, "v": i - 100}, {"id": i % 100, "v": i}) for i in range(30_000))
    cenote.create("t", "id INT, v INT", ["id"])
    cenote("write", "t", *DEBEZIUM, input=json_lines(events))
    assert cenote.read("t") == records("id v", *((i, 29_900 + i) for i in range(100)))


def test_encoded_values_are_read_by_the_events_schema(cenote):
    decimal = {"name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}}
    columns = {
        "day": ("DATE", {"name": "io.debezium.time.Date"}, -1, "1969-12-31"),
        "at": ("TIMESTAMP(6)", {"name": "io.debezium.time.Timestamp"}, 1500, "1970-01-01T00:00:01.5"),
        "fine": ("TIMESTAMP(6)", {"name": "io.debezium.time.MicroTimestamp"}, -1, "1969-12-31T23:59:59.999999"),
        "clock": ("TIME(3)", {"name": "io.debezium.time.MicroTime"}, 3_600_250_000, "01:00:00.25"),
        "price": ("DECIMAL(9, 2)", decimal | {"type": "bytes"}, "+y4=", "-12.34"),
        "rate": (
            "DECIMAL(9, 2)",
            {"name": "io.debezium.data.VariableScaleDecimal"},
            {"scale": 1, "value": "Dw=="},
            "1.50",
        ),
        "raw": ("BYTES", {"type": "bytes"}, "AP8=", "00ff"),
    }
    cenote.create("t", ", ".join(f"{name} {column[0]}" for name, column in columns.items()))
    fields = [column[1] | {"field": name} for name, column in columns.items()]
    schema = {"type": "struct", "fields": [{"type": "struct", "fields": fields, "field": "after"}]}
    payload = event("c", after={name: column[2] for name, column in columns.items()})
    cenote("write", "t", *DEBEZIUM, input=json_lines([{"schema": schema, "payload": payload}]))
    assert cenote.read("t") == [{name: column[3] for name, column in columns.items()}]
    assert "column at: 1500 has no unit" in cenote("write", "t", *DEBEZIUM, input=json.dumps(payload), status=1).stderr


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (json.dumps(event("t")), "truncate"),
        (json.dumps(event("d")), '"before"'),
        (json.dumps(event("c", after={"id": "x", "v": "a"})), "'x'"),
        (json.dumps(event("c", after={"id": 2, "v": "__debezium_unavailable_value"})), "REPLICA IDENTITY"),
        ('{"id": 2, "v": "a"}', '"op"'),
        ('{"op": "c", "after": {"id": 2', "expected"),
    ],
)
def test_a_bad_event_names_its_line_and_nothing_is_written(cenote, line, reason):
    cenote.create("t", "id INT, v STRING", ["id"])
    good = json_lines([event("u", {"id": 1, "v": "a"}, {"id": 1, "v": "b"}), None])
    errors = cenote("write", "t", *DEBEZIUM, input=good + line, status=1).stderr
    assert "line 3" in errors
    assert reason in errors
    assert file_names(cenote.table_path("t")) == ["schema/schema-0"]


PARTIAL, AGGREGATION = {"merge-engine": "partial-update"}, {"merge-engine": "aggregation"}


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"merge-engine": "first-row"}, "ignore-delete"),
        (PARTIAL, "remove-record-on-delete"),
        (AGGREGATION | {"fields.v.aggregate-function": "max"}, "fields.v.ignore-retract"),
        (AGGREGATION | {"fields.v.aggregate-function": "product"}, "zero"),
        (PARTIAL | {"fields.n.sequence-group": "v", "fields.v.aggregate-function": "min"}, "ignore-retract"),
    ],
)
def test_a_retract_that_the_engine_cannot_take_is_refused_when_written(cenote, options, reason):
    cenote.create("t", "id INT, v INT, n INT", ["id"], options=options)
    errors = cenote.write("t", records("id v n", (1, 1, 1), (2, 0, 1)), kinds=["+I", "-U"], status=1).stderr
    assert "row 2" in errors
    assert reason in errors
    assert file_names(cenote.table_path("t")) == ["schema/schema-0"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("merge-engine=aggregation fields.v.aggregate-function=median", "median"),
        ("merge-engine=aggregation fields.s.aggregate-function=sum", "needs a number"),
        ("merge-engine=aggregation fields.s.aggregate-function=hll_sketch", "hll_sketch is not supported"),
        ("merge-engine=partial-update fields.v.aggregate-function=sum", "sequence-group"),
        ("merge-engine=partial-update fields.v.sequence-group=id", "'id'"),
        ("merge-engine=partial-update fields.v.sequence-group=nope", "'nope'"),
        ("merge-engine=partial-update ignore-delete=true partial-update.remove-record-on-delete=true", "contradicts"),
        ("merge-engine=first-row sequence.field=v", "first-row"),
    ],
)
def test_options_that_cannot_be_merged_are_refused_at_create(cenote, options, reason):
    settings = [f"--set={option}" for option in options.split()]
    create = ["create", "t", "--schema", "id INT, v INT, s STRING", "--primary-key", "id"]
    assert reason in cenote(*create, *settings, status=1).stderr


def test_racing_writers_leave_each_key_in_the_partition_of_its_last_commit(cenote):
    cenote.create("t", "id INT, p INT", ["id"], ["p"], {"dynamic-bucket.target-row-num": 3})

    def write(number):
        rows = records("id p", *((i, (number + turn) % 4) for turn in range(2) for i in range(number, number + 9)))
        return cenote.write("t", rows, "--format", "jsonl").rows[0]["snapshot_id"], rows

    with ThreadPoolExecutor(6) as pool:
        commits = sorted(pool.map(write, range(12)), key=lambda commit: commit[0])
    model = {}
    for snapshot, rows in commits:
        model |= {row["id"]: row for row in rows}
        assert_same_rows(cenote.read("t", snapshot=snapshot), list(model.values()))
    assert "delete their rows" in cenote.write("t", commits[0][1], overwrite="dynamic", status=1).stderr
