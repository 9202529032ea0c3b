"""Catalogs, names and errors."""

import inspect
import logging
import pickle

import polars
import pyarrow
import pytest

import cenote
from support.gateway import Gateway
from support.rows import records


def test_the_life_of_a_table(catalog, command):
    catalog.create_database("empty")
    table = catalog.create_table(("my.shop", "a.b"), "id INT", primary_key="id", comment="why", options={"bucket": 2})
    assert (table.identifier, table.primary_key, table.comment) == (("my.shop", "a.b"), ["id"], "why")
    assert table.options["bucket"] == "2"
    table.write({"id": [1]})
    catalog.rename_table("`my.shop`.`a.b`", "c")
    assert (catalog.list_databases(), catalog.list_tables("my.shop")) == (["empty", "my.shop"], ["c"])
    assert command.read("`my.shop`.c") == records("id", 1)
    with pytest.raises(cenote.CatalogError, match="cascade=True"):
        catalog.drop_database("my.shop")
    catalog.drop_table(("my.shop", "c"), dry_run=True)
    assert catalog.table_exists(("my.shop", "c"))
    catalog.drop_table(("my.shop", "c"))
    catalog.drop_table(("my.shop", "c"), if_exists=True)
    assert (catalog.table_exists(("my.shop", "c")), catalog.list_tables("my.shop")) == (False, [])


@pytest.mark.parametrize(
    "schema",
    [
        "id BIGINT, name STRING",
        pyarrow.schema({"id": pyarrow.int64(), "name": pyarrow.large_string()}),
        polars.Schema({"id": polars.Int64, "name": polars.String}),
        polars.DataFrame({"id": [1], "name": ["a"]}),
        polars.DataFrame({"id": [1], "name": ["a"]}).to_pandas(),
    ],
    ids=lambda schema: type(schema).__module__,
)
def test_every_form_of_a_schema(catalog, schema):
    assert catalog.create_table("t", schema).schema_sql == "`id` BIGINT, `name` STRING"


def test_a_catalog_error_says_what_it_is_about(catalog, orders):
    with pytest.raises(cenote.NotFoundError) as missing:
        catalog.table("shop.none")
    with pytest.raises(cenote.AlreadyExistsError) as taken:
        catalog.create_table("shop.orders", "id INT")
    for error, name in ((missing.value, "none"), (pickle.loads(pickle.dumps(taken.value)), "orders")):
        assert isinstance(error, cenote.CatalogError)
        assert isinstance(error, ValueError)
        assert (error.code, error.resource_type, error.resource_name) == (0, "TABLE", f"shop.{name}")
        assert name in error.message


@pytest.mark.parametrize("name", [None, 3, ("one",), ("a", "b", "c"), ("a", None), "", "a/b", "..", "a\0b"], ids=repr)
def test_a_bad_name_is_refused(catalog, name):
    with pytest.raises((TypeError, ValueError)):
        catalog.create_table(name, "id INT")
    assert catalog.list_databases() == []


def test_a_refused_feature_has_its_own_class(catalog):
    with pytest.raises(cenote.UnsupportedError, match="ftp"):
        cenote.open("ftp://127.0.0.1/t")


def test_a_relative_path_outlives_a_change_of_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = [cenote.create("lake/t", "id INT"), cenote.connect("w").create_table("t", "id INT")]
    monkeypatch.chdir("/")
    for table in tables:
        pickle.loads(pickle.dumps(table)).write({"id": [1]})
        assert table.scan().count() == 1


def test_an_object_store_whose_keys_are_never_stored_or_shown(tmp_path):
    with Gateway(tmp_path) as gateway:
        location, options = gateway.s3.fresh_location(), gateway.s3.options
        cenote.write(location, {"id": [1, 1]}, create=True, primary_key=["id"], options={**options, "bucket": 1})
        table = pickle.loads(pickle.dumps(cenote.open(location, options)))
        assert (table.scan().to_pylist(), table.options) == (records("id", 1), {"bucket": "1"})
        assert gateway.s3.secret_key not in repr(table) + repr(table._origin) + repr(table.describe())
        with pytest.raises(cenote.PermissionDeniedError) as denied:
            cenote.open(location, {**options, "s3.secret-key": "wrong"})
        assert denied.value.code == 403
        cenote.drop(location, options)
        assert gateway.s3.names(location) == []


def test_warnings_point_at_the_caller(tmp_path):
    (tmp_path / "old.csv").write_bytes(b"name\ncaf\xe9\n")
    with pytest.warns(cenote.CenoteWarning, match='Windows-1252; the option "encoding"') as caught:
        assert cenote.read_file(tmp_path / "old.csv").to_pylist() == [{"name": "café"}]
    assert caught[0].filename == __file__


def test_the_log_goes_to_logging(orders, command, caplog):
    hint = command.table_path("shop.orders") / "snapshot" / "LATEST"
    hint.unlink()
    hint.mkdir()
    with caplog.at_level(logging.INFO, "cenote"):
        orders.write({"id": [4], "item": ["oat"]})
    assert [(record.name, record.levelname) for record in caplog.records] == [("cenote", "INFO")]
    assert "LATEST" in caplog.text


def test_everything_public_has_a_docstring():
    for name in cenote.__all__:
        item = getattr(cenote, name)
        assert item.__doc__, name
        members = inspect.getmembers(item, lambda member: inspect.isfunction(member) or isinstance(member, property))
        assert [member for member, value in members if not member.startswith("_") and not value.__doc__] == [], name
