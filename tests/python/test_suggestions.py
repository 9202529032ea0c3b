"""A mistyped name gets the nearest real one, from the command and from Python."""

import re
import shlex
import subprocess
import warnings

import pytest

import cenote
from support import ROOT
from support.command import Cenote
from support.served import Served

SCHEMA = "id INT, day DATE, amount INT, address ROW<city STRING>"


def fill(command):
    command.create("shop.orders", SCHEMA, primary_key=["id", "day"], partition_by=["day"])
    command.write("shop.orders", [{"id": 1, "day": "2024-05-01", "amount": 5, "address": None}])
    command("tag", "create", "shop.orders", "good")
    command("branch", "create", "shop.orders", "audit")
    command("consumer", "set", "shop.orders", "mailer", 1)
    (command.folder / "rows.csv").write_text("id,day,amuont,address\n1,2024-05-01,2,\n")
    return command


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return fill(Cenote(tmp_path_factory.mktemp("shop")))


@pytest.fixture(scope="module", params=["filesystem", "jdbc", "rest"])
def any_shop(request, shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "rest":
        with Served(folder) as server:
            yield fill(server.cenote())
    elif request.param == "jdbc":
        yield fill(Cenote(folder, options={"metastore": "jdbc", "uri": "jdbc:sqlite:catalog.db"}))
    else:
        yield shop


def suggested(text):
    return re.findall(r"did you mean '?([^' ]+(?: [^']+)?)'?\?", text)


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("read shop.ordrs", "shop.orders"),
        ("read shpo.orders", "shop.orders"),
        ("read orders", "shop.orders"),
        ("read 'shop.Orders$files'", "shop.orders"),
        ("write shop.order rows.csv", "shop.orders"),
        ("drop shop.ordrs --yes", "shop.orders"),
        ("rename shop.ordrs other", "shop.orders"),
        ("ls shpo", "shop"),
        ("db drop shpo --yes", "shop"),
        ("read shop.orders --branch adit", "audit"),
        ("read shop.orders --branch mian", "main"),
        ("read 'shop.orders$branch_adit'", "audit"),
        ("branch merge shop.orders adit", "audit"),
        ("branch fast-forward shop.orders adit", "audit"),
        ("branch rename shop.orders adit other", "audit"),
        ("branch drop shop.orders adit --yes", "audit"),
        ("read shop.orders --tag godo", "good"),
        ("changes shop.orders --after godo", "good"),
        ("restore shop.orders --tag godo", "good"),
        ("rollback shop.orders --tag godo --yes", "good"),
        ("tag drop shop.orders godo", "good"),
        ("read shop.invoices", None),
        ("read shop.orders --tag release", None),
    ],
)
def test_a_name_in_a_catalog(any_shop, line, meant):
    assert suggested(any_shop(*shlex.split(line), status=1).stderr) == ([meant] if meant else [])


@pytest.mark.parametrize(
    ("line", "status", "meant"),
    [
        ("reed shop.orders", 2, "read"),
        ("branch craete shop.orders b", 2, "branch create"),
        ("merge shop.orders audit", 2, "branch merge"),
        ("read shop.orders --wher true", 2, "--where"),
        ("read shop.orders --format cvs", 2, "csv"),
        ("alter shop.orders add-colum 'c INT'", 2, "add-column"),
        ("branch create shop.orders other --tag godo", 1, "good"),
        ("consumer drop shop.orders mailr", 1, "mailer"),
        ("read 'shop.orders$snapshot'", 1, "snapshots"),
        ("read shop.orders --columns id,amuont", 1, "amount"),
        ("read shop.orders --where 'amuont > 1'", 1, "amount"),
        ("write shop.orders rows.csv", 1, "amount"),
        ("update shop.orders --assign 'amuont = 1' --where true", 1, "amount"),
        ("compact shop.orders --partition dya=2024-05-01", 1, "day"),
        ("alter shop.orders drop-column amuont", 1, "amount"),
        ("alter shop.orders rename-column address.cty town", 1, "city"),
        ("alter shop.orders move-after address amuont", 1, "amount"),
        ("alter shop.orders set sequence.field=amuont", 1, "amount"),
        ("alter shop.orders set file-index.bloom-filter.columns=amuont", 1, "amount"),
        ("alter shop.orders set fields.amuont.stats-mode=none", 1, "amount"),
        ("create t --schema 'id INT, day DATE' --primary-key idd", 1, "id"),
        ("create t --schema 'id INT, day DATE' --partition-by dya", 1, "day"),
        ("create t --schema 'id INT' --primary-key id --set merge-engine=first-rwo", 1, "first-row"),
        ("cat rows.csv --types 'dya DATE'", 1, "day"),
        ("cat rows.csv --set delimeter=tab", 1, "delimiter"),
        ("ls -o metastore=jbdc", 1, "jdbc"),
        # Any option may be stored or passed, so these are warnings.
        ("create a --schema 'id INT' --primary-key id --set buckte=2", 0, "bucket"),
        ("write b rows.csv --create --set file.fromat=avro", 0, "file.format"),
        ("read shop.orders --set scan.snapshot_id=1", 0, "scan.snapshot-id"),
        ("alter shop.orders set snapshot.time-retaned=1h --dry-run", 0, "snapshot.time-retained"),
        ("alter shop.orders set fields.amount.stats-mod=none --dry-run", 0, "fields.amount.stats-mode"),
        ("alter shop.orders unset write-onyl --dry-run", 0, "write-only"),
        ("ls -o metastor=jdbc", 0, "metastore"),
        ("ls -o s3.endpont=x", 0, "s3.endpoint"),
    ],
)
def test_any_other_word(shop, line, status, meant):
    assert suggested(shop(*shlex.split(line), status=status).stderr) == [meant]


def test_a_path_and_an_access(shop, tmp_path):
    path = shop.table_path("shop.orders")
    assert suggested(shop("read", path.with_name("ordrs"), status=1).stderr) == [str(path)]
    assert "--create makes it" in shop("write", "shop.invoices", "rows.csv", status=1).stderr
    with Served(tmp_path) as server:
        token = server.add_user("analyst")
        fill(server.cenote())
        assert suggested(server.cenote()("grant", "add", "analyst", "raed", "shop.*", status=1).stderr) == ["read"]
        assert "orders" not in server.cenote(token)("read", "shop.ordrs", status=1).stderr


def test_options_of_ones_own_get_no_warning(shop):
    own = ["owner=me", "comment=x", "sink.parallelism=2", "tag.automatic-creation=none", "team.cost-centre=7"]
    assert shop("alter", "shop.orders", "set", *own, "--dry-run").stderr.startswith("Dry run")
    assert shop("ls", "-o", "fs.s3a.access.key=k", "-o", "s3.Endpoint=e", "-o", "header.X=1").stderr == ""


def test_every_table_option_that_the_source_reads_is_known(shop):
    search = ["grep", "-rhoP", r'cn_options_\w+\([^"]*"\K[a-z]+[.-][^"]+', "meta", "table", "history", "api"]
    of_others = {
        "aggregate-function",
        "count-limit",
        "ignore-retract",
        "list-agg-delimiter",
        "ts-field",
        "case-sensitive",
    }
    keys = sorted(set(subprocess.check_output(search, cwd=ROOT / "src", text=True).split()) - of_others)
    assert len(keys) > 50
    slips = [part for key in keys for part in ("unset", key + "q")]
    assert suggested(shop("alter", "shop.orders", *slips, "--dry-run").stderr) == keys


@pytest.mark.parametrize(
    ("call", "error", "meant"),
    [
        (lambda catalog, orders: catalog.table("shop.ordrs"), cenote.NotFoundError, "shop.orders"),
        (lambda catalog, orders: catalog.list_tables("shpo"), cenote.NotFoundError, "shop"),
        (lambda catalog, orders: orders.branch("adit"), cenote.NotFoundError, "audit"),
        (lambda catalog, orders: orders.scan(tag="godo"), cenote.NotFoundError, "good"),
        (lambda catalog, orders: orders.system_table("file"), cenote.NotFoundError, "files"),
        (lambda catalog, orders: orders.scan(["amuont"]), cenote.InvalidError, "amount"),
        (lambda catalog, orders: orders.update({"amuont": 1}, "TRUE"), cenote.InvalidError, "amount"),
        (lambda catalog, orders: orders.alter(drop_columns="amuont"), cenote.NotFoundError, "amount"),
        (lambda catalog, orders: orders.write([], fill_mising=True), TypeError, "fill_missing"),
        (lambda catalog, orders: cenote.write(orders.location, [], creat=True), TypeError, "create"),
        (lambda catalog, orders: orders.commit([], comit_user="me"), TypeError, "commit_user"),
        (lambda catalog, orders: orders.delete("TRUE", dryrun=True), TypeError, "dry_run"),
        (lambda catalog, orders: orders.with_options({"write-onyl": True}), cenote.CenoteWarning, "write-only"),
    ],
)
def test_in_python(shop, call, error, meant):
    catalog = cenote.connect(shop.warehouse)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(error) as caught:
            call(catalog, catalog.table("shop.orders"))
    assert suggested(str(caught.value)) == [meant]


def test_python_takes_only_the_declared_keywords(shop):
    orders = cenote.open(shop.table_path("shop.orders"))
    with pytest.raises(TypeError, match="'shard_count'"):
        orders.writer(shard_count=2)
    with pytest.raises(TypeError, match="'fill_missing'"):
        orders.delete("FALSE", fill_missing=True)


def test_asking_whether_a_table_exists_lists_nothing(tmp_path):
    with Served(tmp_path) as server:
        catalog = cenote.connect(server.url, {"token.provider": "bear", "token": server.add_user("boss", admin=True)})
        catalog.create_table("shop.orders", "id INT")
        assert [catalog.table_exists(name) for name in ("shop.orders", "shop.ordrs")] == [True, False]
    assert not re.search(r"GET \S+/(tables|databases)[ ?]", server.log)
