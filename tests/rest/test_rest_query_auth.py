"""Row filters and column masks: each is enforced, or the read is refused."""

import json

import pytest

from support.rest_catalog import refusal, reply

ROWS = [
    {"id": 1, "name": "ann", "score": 0.5, "p": "x"},
    {"id": 2, "name": "50%", "score": "NaN", "p": "x"},
    {"id": 3, "name": None, "score": None, "p": "y"},
    {"id": 4, "name": "500", "score": 2.0, "p": "y"},
]


def ref(name):
    return {"index": 0, "name": name, "type": "INT"}  # only the name counts


def field(name):
    return {"name": "FIELD_REF", "fieldRef": ref(name)}


def leaf(on, function, *literals):
    return {
        "kind": "LEAF",
        "transform": field(on) if isinstance(on, str) else on,
        "function": function,
        "literals": literals,
    }


def concat(*inputs):
    return {"name": "CONCAT", "inputs": inputs}


@pytest.fixture
def kind():
    return {}


@pytest.fixture
def demand(client, server, kind):
    """Makes the table db.g, and sets the rules that the catalog has for it."""
    options = {"query-auth.enabled": "true", **kind}
    client.create("db.g", "id INT NOT NULL, name STRING, score DOUBLE, p STRING", partition_by=["p"], options=options)
    client.write("db.g", ROWS)

    def set_rules(*filters, **masks):
        texts = {column: json.dumps(mask) for column, mask in masks.items()}
        server.script["POST auth"] = reply({"filter": list(map(json.dumps, filters)), "columnMasking": texts})

    return set_rules


def test_each_function_filters_rows_counts_and_limits(client, demand):
    cases = [
        (leaf("id", "EQUAL", 2), [2]),
        (leaf("name", "NOT_EQUAL", "ann"), [2, 4]),
        (leaf("id", "LESS_THAN", 2), [1]),
        (leaf("id", "LESS_OR_EQUAL", 2), [1, 2]),
        (leaf("score", "GREATER_THAN", 0.5), [2, 4]),
        (leaf("id", "GREATER_OR_EQUAL", 4), [4]),
        (leaf("name", "IS_NULL"), [3]),
        (leaf("name", "IS_NOT_NULL"), [1, 2, 4]),
        (leaf("score", "IS_NAN"), [2]),
        (leaf("id", "IN", 4, None, 1), [1, 4]),
        (leaf("id", "NOT_IN", 1), [2, 3, 4]),
        (leaf("id", "NOT_IN", 1, None), []),
        (leaf("id", "BETWEEN", 2, 3), [2, 3]),
        (leaf("id", "NOT_BETWEEN", 2, 3), [1, 4]),
        (leaf("id", "NOT_BETWEEN", 2, None), []),
        (leaf("name", "STARTS_WITH", "50%"), [2]),
        (leaf("name", "ENDS_WITH", "0"), [4]),
        (leaf("name", "CONTAINS", "_"), []),
        (leaf("name", "LIKE", "5_%"), [2, 4]),
        (leaf("p", "EQUAL", "y"), [3, 4]),
        (leaf({"name": "NULL"}, "TRUE"), [1, 2, 3, 4]),
        (leaf({"name": "NULL"}, "FALSE"), []),
        (leaf(concat(ref("p"), ref("name")), "EQUAL", "y500"), [4]),
        (
            {"kind": "COMPOUND", "function": "OR", "children": [leaf("id", "EQUAL", 1), leaf("p", "EQUAL", "y")]},
            [1, 3, 4],
        ),
    ]
    for rule, expected in cases:
        demand(rule)
        assert [row["id"] for row in client.read("db.g", columns=["id"])] == expected, rule
        assert client.count("db.g") == len(expected), rule
        assert len(client.read("db.g", limit=1)) == len(expected[:1]), rule


@pytest.mark.parametrize("kind", [{}, {"type": "format-table"}])
def test_rules_see_stored_values_and_the_user_sees_masked_ones(client, server, demand):
    demand(leaf("id", "NOT_EQUAL", 2), id={"name": "NULL"}, name=concat("a-", ref("name")), p=concat("hidden"))
    assert client.read("db.g", columns=["p", "name", "id"]) == [
        {"p": "hidden", "name": name, "id": None} for name in ("a-ann", None, "a-500")
    ]
    for where, count in {
        "name = 'ann'": 0,
        "p = 'x'": 0,
        "p = 'hidden'": 3,
        "id IS NULL": 3,
        "id = 1 OR score > 1": 1,
    }.items():
        assert client.count("db.g", "--where", where) == count, where
    assert client.read("db.g", columns=["score"], where="score > 0 AND name LIKE 'a-5%'", limit=1) == [{"score": 2.0}]
    assert json.loads(server.sent("POST auth")[-1].body) == {"select": ["name", "score"]}


def test_what_is_not_understood_refuses_the_read(client, server, demand):
    filters = [
        leaf("id", "ARRAYS_OVERLAP", 1),
        leaf("gone", "IS_NULL"),
        leaf("id", "EQUAL"),
        leaf("id", "EQUAL", [1]),
        leaf("id", "EQUAL", "one"),
        leaf({"name": "TRIM", "inputs": [ref("name")]}, "IS_NULL"),
        {"kind": "COMPOUND", "function": "AND", "children": []},
        {"kind": "OTHER"},
        7,
    ]
    masks = [{"name": {"name": "SHA"}}, {"id": concat("x")}, {"gone": {"name": "NULL"}}, {"name": concat(ref("id"))}]
    masks.append({"name": field("p"), "p": concat("hidden")})
    for rules in [*({"filter": [json.dumps(rule)]} for rule in filters), {"filter": "x"}, {"filter": [""]}]:
        server.script["POST auth"] = reply(rules)
        assert client("read", "db.g", status=1).stdout == "", rules
    for mask in masks:
        demand(**mask)
        assert client("read", "db.g", status=1).stdout == "", mask
    null = json.dumps('{"name": "NULL"}')
    server.script["POST auth"] = reply({})
    server.script["POST auth"].body = f'{{"columnMasking": {{"name": {null}, "name": {null}}}}}'
    client("read", "db.g", status=1)
    server.script["POST auth"] = refusal(403)
    assert "Forbidden" in client("read", "db.g", "--count", status=1).stderr


def test_there_is_no_way_round_the_rules(client, server, demand):
    demand(leaf("id", "EQUAL", 1))
    assert len(client.read("db.g", set="query-auth.enabled=false")) == len(client.read("db.g", snapshot=1)) == 1
    assert len(client.read("db.g", set="incremental-between=0,1")) == 1
    assert len(client.read("db.g$snapshots")) == 1
    others = [["read", f"db.g${name}"] for name in ("files", "partitions", "audit_log", "ro")]
    others += [
        ["read", f"{server.folder}/g"],
        ["changes", "db.g", "--after", 0],
        ["delete", "db.g", "--where", "id = 2"],
    ]
    for arguments in others:
        assert "query-auth.enabled" in client(*arguments, status=1).stderr, arguments
