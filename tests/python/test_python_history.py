"""Alter, tags, branches and going back, in a directory and in a JDBC catalog."""

from datetime import timedelta

import pytest

import cenote
from support.rows import records

OAT = {"id": [4], "item": ["oat"]}


@pytest.fixture(params=["filesystem", "jdbc"])
def catalog(request, tmp_path):
    options = {"metastore": "jdbc", "uri": f"jdbc:sqlite:{tmp_path}/catalog.db"} if request.param == "jdbc" else {}
    return cenote.connect(tmp_path / "warehouse", options)


def items(table, **version):
    return [row["item"] for row in table.scan(**version)]


def test_alter_makes_one_schema_of_all_its_changes(orders):
    before = orders.scan()
    orders.alter(
        set_options={"write-only": True},
        rename_columns={"item": "name"},
        add_columns=["n INT", "gone INT"],
        set_defaults={"n": 7},
        move_columns={"n": None},
        set_comments={"name": "what"},
        comment="sales",
    )
    assert (orders.columns, orders.comment) == (["n", "id", "name", "gone"], "sales")
    assert (orders.options["write-only"], orders.system_table("schemas").scan().count()) == ("true", 2)
    orders.alter(drop_columns="gone", unset_options="write-only", comment="")
    orders.write({"id": [4], "name": ["oat"]}, fill_missing=True)
    orders.alter(set_types={"n": "BIGINT"})
    assert orders.scan(where="id > 2").to_pylist() == records("n id name", (None, 3, "nut"), (7, 4, "oat"))
    assert ("write-only" in orders.options, orders.comment, str(orders.schema[0].type)) == (False, None, "int64")
    assert before.to_pylist()[0] == {"id": 1, "item": "tea"}


@pytest.mark.parametrize(
    "change",
    [{"drop_columns": "id"}, {"set_options": {"s3.secret-key": "x"}}, {"set_types": ["item"]}, {"dry_run": True}],
    ids=str,
)
def test_a_refused_or_dry_alter_changes_nothing(orders, change):
    if "dry_run" in change:
        orders.alter(add_columns="n INT", **change)
    else:
        with pytest.raises((ValueError, TypeError)):
            orders.alter(add_columns="n INT", **change)
    orders.refresh()
    assert orders.columns == ["id", "item"]


def test_tags(orders):
    orders.create_tag("first", snapshot=1, retain=timedelta(days=1))
    orders.create_tag("last")
    with pytest.raises(cenote.AlreadyExistsError):
        orders.create_tag("last")
    orders.create_tag("last", snapshot=1, if_missing=True)
    tags = {row["tag_name"]: (row["snapshot_id"], bool(row["time_retained"])) for row in orders.list_tags()}
    assert (tags, items(orders, tag="first")) == ({"first": (1, True), "last": (2, False)}, ["tea", "jam"])
    orders.drop_tag("first")
    orders.drop_tag("first", if_exists=True)
    assert [row["tag_name"] for row in orders.list_tags()] == ["last"]


def test_branches(catalog, orders):
    orders.create_tag("first", snapshot=1)
    assert items(orders.create_branch("old", tag="first")) == ["tea", "jam"]
    assert items(orders.create_branch("bare", empty=True)) == []
    orders.create_branch("new").write(OAT)
    assert (items(catalog.table("shop.orders$branch_new"))[-1], items(orders)[-1]) == ("oat", "nut")
    orders.drop_branch("old")
    assert sorted(row["branch_name"] for row in orders.list_branches()) == ["bare", "new"]


def test_a_renamed_branch_keeps_its_rows(orders):
    orders.create_branch("a").write(OAT)
    orders.rename_branch("a", "b", dry_run=True)
    orders.rename_branch("a", "b")
    assert items(orders.branch("b"))[-1] == "oat"
    with pytest.raises(cenote.NotFoundError):
        orders.branch("a")


def test_fast_forward_discards_only_when_told_to(orders):
    branch = orders.create_branch("next")
    branch.alter(add_columns="n INT")
    branch.write(OAT, fill_missing=True)
    orders.write({"id": [5], "item": ["rye"]})
    with pytest.raises(cenote.ConflictError):
        orders.fast_forward("next")
    assert items(orders)[-1] == "rye"
    done = orders.fast_forward("next", discard=True)
    assert (items(orders)[-1], orders.columns[-1]) == ("oat", "n")
    assert (done.snapshot_id, [row["snapshot_id"] for row in done.discarded]) == (3, [3])


def test_restore_adds_history_and_rollback_removes_it(orders):
    assert orders.restore(1).snapshot_id == 3
    assert (items(orders), len(orders.log())) == (["tea", "jam"], 3)
    for unclear in ({}, {"snapshot": 0}, {"snapshot": 1, "tag": "t"}):
        with pytest.raises(cenote.InvalidError):
            orders.rollback(**unclear)
    assert len(orders.rollback(1, dry_run=True).discarded) == 2
    orders.rollback(2)
    assert (items(orders), orders.snapshot_id) == (["tea", "fig", "nut"], 2)


def test_consumers(orders):
    orders.set_consumer("job", 2)
    assert orders.list_consumers() == [{"consumer_id": "job", "next_snapshot_id": 2}]
    orders.drop_consumer("job")
    assert orders.list_consumers() == []


def test_new_columns_may_be_given_by_name(orders):
    orders.alter(add_columns={"price": "DECIMAL(9, 2)", "note": "STRING COMMENT 'free text'"})
    assert orders.columns == ["id", "item", "price", "note"]
    assert str(orders.schema.field("price").type) == "decimal128(9, 2)"
