"""The package on a REST catalog. tests/rest holds the client itself to the protocol."""

import json
import pickle

import pytest

import cenote
from support.http_mock import Reply
from support.rest_catalog import TOKEN, ScriptedCatalog, refusal, reply
from support.rows import records


@pytest.fixture
def server(tmp_path):
    with ScriptedCatalog(tmp_path / "tables") as server:
        yield server


@pytest.fixture
def catalog(server, monkeypatch):
    monkeypatch.setenv("CENOTE_TOKEN", TOKEN)
    return cenote.connect(server.url)


def test_a_table_is_written_and_read_through_the_catalog(catalog, server):
    table = catalog.create_table("db.t", "id INT, day INT", partition_by=["day"])
    table.write({"id": [1], "day": [7]})
    assert pickle.loads(pickle.dumps(table.scan())).to_pylist() == records("id day", (1, 7))
    assert len(server.sent("POST commit")) == 1
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {TOKEN}"}
    table.register_partition({"day": 8})
    assert [row["partition"] for row in table.list_partitions()] == ["day=8"]
    for change in (table.mark_partition_done, table.unregister_partition):
        change({"day": 8})
        assert [{"day": "8"}] in json.loads(server.requests[-1].body).values()


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (400, cenote.InvalidError),
        (403, cenote.PermissionDeniedError),
        (404, cenote.NotFoundError),
        (500, cenote.Error),
        (501, cenote.UnsupportedError),
    ],
)
def test_a_refusal_keeps_the_servers_fields(catalog, server, code, kind):
    server.script["GET t"] = refusal(code, "TABLE", "db.t", "no such luck")
    with pytest.raises(kind) as caught:
        catalog.table("db.t")
    error = caught.value
    assert isinstance(error, cenote.CatalogError)
    assert (error.code, error.resource_type, error.resource_name) == (code, "TABLE", "db.t")
    assert ("db.t does not exist" if code == 404 else "no such luck") in error.message


def test_a_failure_about_a_branch_says_whether_it_may_have_been_made(catalog, server):
    server.add()
    for code, kind in ((400, cenote.CatalogError), (500, cenote.OutcomeUnknownError)):
        server.script["POST branches"] = refusal(code)
        with pytest.raises(kind) as caught:
            catalog.table("db.t").create_branch("b", empty=True)
        assert caught.value.code == code


def test_a_commit_without_an_answer_has_an_unknown_outcome(catalog, server):
    table = catalog.create_table("db.t", "id INT").with_options({"commit.timeout": "1 ms", "commit.max-retries": 0})
    server.script["POST commit"] = refusal(500)
    with pytest.raises(cenote.OutcomeUnknownError):
        table.write({"id": [1]})


def test_requests_and_credentials(catalog, server):
    server.add()
    server.script |= {
        "POST labels": lambda request: reply({"echo": json.loads(request.body)}),
        "GET odd": Reply(200, "<"),
    }
    assert catalog.request("POST", "labels", {"a": [1]}) == {"echo": {"a": [1]}}
    with pytest.raises(cenote.CorruptError):
        catalog.request("GET", "odd")
    server.token = lambda name: {"token": {"s3.secret-key": "hush"}, "expiresAtMillis": 2**42}
    keys = catalog.credentials("db.t")
    assert (keys.options["s3.secret-key"], keys.expires_ms, "hush" in repr(keys)) == ("hush", 2**42, False)


CHANGE = {"action": "updateComment", "comment": "new"}
CALLS = [
    ("alter_database", ["db", {"owner": "me", "old": None}], "POST databases/db", '"old"'),
    ("create_view", ["db.v", "id INT", "SELECT 1"], "POST databases/db/views", "SELECT 1"),
    ("alter_view", ["db.v", [CHANGE]], "POST databases/db/views/v", "updateComment"),
    ("rename_view", ["db.v", ("db", "w")], "POST views/rename", '"w"'),
    ("drop_view", ["db.v"], "DELETE databases/db/views/v", ""),
    ("create_function", ["db.f", {"definitions": {}, "comment": "why"}], "POST databases/db/functions", "why"),
    ("alter_function", ["db.f", [CHANGE]], "POST databases/db/functions/f", "updateComment"),
    ("drop_function", ["db.f"], "DELETE databases/db/functions/f", ""),
]


@pytest.mark.parametrize(("method", "arguments", "route", "in_body"), CALLS, ids=[call[0] for call in CALLS])
def test_each_change_reaches_its_route(catalog, server, method, arguments, route, in_body):
    getattr(catalog, method)(*arguments)
    request = server.requests[-1]
    assert f"{request.method} {request.target.removeprefix('/v1/p/')}" == route
    assert in_body.encode() in request.body


def test_listings_and_descriptions(catalog, server):
    answers = {"views": {"views": ["v"]}, "functions": {"functions": ["f"]}, "db": {"options": {"owner": "me"}}}
    answers |= {"v": {"name": "v"}, "f": {"name": "f"}}
    server.script |= {f"GET {part}": reply(body) for part, body in answers.items()}
    assert (catalog.list_views("db"), catalog.list_functions("db")) == (["v"], ["f"])
    assert (catalog.describe_view("db.v"), catalog.describe_function("db.f")) == ({"name": "v"}, {"name": "f"})
    assert catalog.describe_database("db")["owner"] == "me"


def test_other_catalogs_say_that_they_have_no_views(tmp_path):
    with pytest.raises(cenote.UnsupportedError):
        cenote.connect(tmp_path).list_views()
