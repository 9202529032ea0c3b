"""Create-if-absent on the wire: the condition, the verdict on a bucket, and replies that are lost or ambiguous."""

import time

import pytest

from support.fake_bucket import error
from support.http_mock import Reply
from support.object_stores import StoreError

KEY = "t/snapshot/snapshot-1"
CONDITION = {"s3": ("if-none-match", "*"), "oss": ("x-oss-forbid-overwrite", "true")}
both_dialects = pytest.mark.parametrize("scheme", ["s3", "oss"])


def writes(mock):
    return [request for request in mock.requests if request.method == "PUT" and request.path.endswith(KEY)]


def probes(mock):
    return [request for request in mock.requests if "/.probe-" in request.path]


def script_writes(mock, bucket, *steps):
    """Each write of KEY takes the next step, (whether it lands, reply). The last step repeats; None is no fault."""

    def respond(request):
        step = steps[min(len(writes(mock)), len(steps)) - 1] if request in writes(mock) else None
        if step is None:
            return bucket(request)
        if step[0]:
            bucket(request)
        return step[1]

    mock.respond = respond


@both_dialects
def test_a_create_is_one_conditional_put(open_store, mock, bucket, scheme):
    store = open_store(scheme)
    store("create", f"{scheme}://lake/t/first", "x")
    mock.requests.clear()
    assert store("create", f"{scheme}://lake/{KEY}", "mine") == "protected"
    [request] = mock.requests
    assert CONDITION[scheme] in request.headers.items()
    with pytest.raises(StoreError, match=r"^already exists"):
        store("create", f"{scheme}://lake/{KEY}", "late")
    assert bucket.objects == {"t/first": b"x", KEY: b"mine"}
    assert store.log == ""


@pytest.mark.parametrize(
    "uri",
    ["oss://lake/{}", "oss://lake.oss-cn-hangzhou.aliyuncs.com/{}", "oss://URIKEY:URISECRET@some.endpoint/lake//{}"],
)
def test_the_three_oss_uri_forms(open_store, mock, bucket, uri):
    store = open_store("oss")
    store("create", uri.format(KEY), "mine")
    assert [request.path for request in writes(mock)] == [f"/lake/{KEY}"]
    assert store("list", uri.format("t")) == ["snapshot/snapshot-1"]
    mock.respond = lambda request: error(403, "AccessDenied")
    for words in (("create", "x"), ("get",), ("list",), ("stream", 1), ("ranges", 9, [], [[0, 1]]), ("delete_tree",)):
        with pytest.raises(StoreError, match=f"oss://lake/{KEY}") as raised:
            store(words[0], uri.format(KEY), *words[1:])
        assert "URI" not in f"{raised.value}{store.log}{mock.requests}"


@pytest.mark.parametrize("versioning", ["Enabled", "Suspended", "Unheard-of"])
def test_versioned_oss_falls_back_and_warns_once(open_store, mock, bucket, versioning):
    bucket.versioning, bucket.honours_conditions = versioning, False
    store = open_store("oss")
    assert [store("create", f"oss://lake/{name}", "mine") for name in ("other", KEY)] == ["unprotected"] * 2
    with pytest.raises(StoreError, match=r"^already exists"):
        store("create", f"oss://lake/{KEY}", "late")
    assert bucket.objects[KEY] == b"mine"
    assert store.log.count("warning") == 1
    assert versioning in store.log
    assert sum("versioning" in request.query for request in mock.requests) == 1
    assert not probes(mock)


@pytest.mark.parametrize("honoured", [True, False])
@both_dialects
def test_the_probe_decides_for_s3_and_for_a_denied_query(open_store, mock, bucket, scheme, honoured):
    bucket.versioning, bucket.honours_conditions = error(403, "AccessDenied"), honoured
    store = open_store(scheme)
    for name in (KEY, "t/second"):
        assert store("create", f"{scheme}://lake/{name}", "x") == ("protected" if honoured else "unprotected")
    assert {request.path.rpartition("/")[0] for request in probes(mock)} == {"/lake/t/snapshot"}
    assert set(bucket.objects) == {KEY, "t/second"}
    assert store.log.count("warning") == (not honoured)


@both_dialects
def test_no_verdict_falls_back_and_is_not_remembered(open_store, mock, bucket, scheme):
    bucket.versioning = error(403, "AccessDenied")
    mock.respond = lambda request: error(403, "AccessDenied") if "/.probe-" in request.path else bucket(request)
    store = open_store(scheme)
    assert store("create", f"{scheme}://lake/{KEY}", "x") == "unprotected"
    assert CONDITION[scheme] in writes(mock)[0].headers.items()
    assert "no verdict" in store.log
    mock.respond = bucket
    assert store("create", f"{scheme}://lake/t/second", "x") == "protected"


@pytest.mark.parametrize("reply", [error(403, "InvalidAccessKeyId"), error(500, "InternalError"), Reply(body="<a/>")])
def test_any_other_failure_of_the_versioning_query_is_an_error(open_store, mock, bucket, reply):
    bucket.versioning = reply
    store = open_store("oss")
    with pytest.raises(StoreError, match="keeps versions"):
        store("create", f"oss://lake/{KEY}", "x")
    assert not bucket.objects
    bucket.versioning = None
    assert store("create", f"oss://lake/{KEY}", "x") == "protected"


def test_versioning_switched_on_later_is_noticed(open_store, mock, bucket):
    script_writes(mock, bucket, (True, Reply(headers={"x-oss-version-id": "v1"})))
    store = open_store("oss")
    results = [store("create", f"oss://lake/{name}", "x") for name in ("before", KEY, "after")]
    assert results == ["protected", "unprotected", "unprotected"]


@both_dialects
def test_an_option_refuses_the_fall_back(open_store, mock, bucket, scheme):
    bucket.versioning, bucket.honours_conditions = "Enabled", False
    with pytest.raises(StoreError, match=r"^unsupported.*atomic-create.required"):
        open_store(scheme, {"store.atomic-create.required": "true"})("create", f"{scheme}://lake/{KEY}", "x")
    assert not bucket.objects


@pytest.mark.parametrize(("scheme", "result"), [("s3", "protected"), ("oss", "unprotected")])
def test_an_option_skips_the_probe(open_store, mock, bucket, scheme, result):
    bucket.versioning = error(403, "AccessDenied")
    assert open_store(scheme, {"store.atomic-create.probe": "false"})("create", f"{scheme}://lake/{KEY}", "x") == result
    assert not probes(mock)


def test_the_probe_runs_in_the_background(open_store, mock):
    store = open_store()
    store("prepare", "s3://lake/t")
    while len(probes(mock)) < 4:
        time.sleep(0.005)
    assert store("create", f"s3://lake/{KEY}", "x") == "protected"
    assert [request.method for request in mock.requests] == ["PUT", "PUT", "GET", "DELETE", "PUT"]


def test_a_store_that_rejects_the_header_never_gets_a_write_without_it(open_store, mock, bucket):
    mock.respond = lambda request: (
        error(501, "NotImplemented") if "if-none-match" in request.headers else bucket(request)
    )
    with pytest.raises(StoreError, match=r"^unsupported.*NotImplemented"):
        open_store()("create", f"s3://lake/{KEY}", "x")
    assert not bucket.objects


@pytest.mark.parametrize(
    ("status", "code"), [(409, "FileImmutable"), (409, "KeyDisabled"), (412, "PreconditionFailed")]
)
def test_on_oss_only_file_already_exists_means_taken(open_store, mock, bucket, status, code):
    script_writes(mock, bucket, (False, error(status, code, "Not today.")))
    with pytest.raises(StoreError, match=f"{code}: Not today.; request id R1") as raised:
        open_store("oss")("create", f"oss://lake/{KEY}", "x")
    assert raised.value.status not in ("already exists", "outcome unknown")
    assert (raised.value.http_status, len(writes(mock))) == (status, 1)


def test_a_conditional_request_conflict_is_sent_again(open_store, mock, bucket):
    conflict = (False, error(409, "ConditionalRequestConflict"))
    script_writes(mock, bucket, conflict, conflict, None)
    assert open_store()("create", f"s3://lake/{KEY}", "mine") == "protected"
    assert [request.body for request in writes(mock)] == [b"mine"] * 3


LOSSES = [Reply(fault="close"), Reply(fault="reset"), Reply(fault="stall"), error(500, "InternalError"), Reply(502)]


@pytest.mark.parametrize("loss", LOSSES, ids=lambda reply: reply.fault or reply.status)
@pytest.mark.parametrize("lands", [True, False])
@both_dialects
def test_a_lost_reply_still_creates_once(open_store, mock, bucket, scheme, lands, loss):
    script_writes(mock, bucket, (lands, loss), None)
    store = open_store(scheme, {"store.connection.timeout": "200ms"} if loss.fault == "stall" else {})
    assert store("create", f"{scheme}://lake/{KEY}", "mine") == "protected"
    assert bucket.objects == {KEY: b"mine"}


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([(False, error(500, "InternalError"))], "outcome unknown"),
        ([(False, Reply(fault="close")), (False, error(403, "AccessDenied"))], "outcome unknown"),
        ([(False, error(412, "PreconditionFailed"))], "outcome unknown"),  # taken, and gone when read back
        ([(False, error(403, "AccessDenied"))], "denied"),
        ([(False, error(503, "SlowDown"))], "input/output error"),
    ],
)
def test_absence_settles_nothing_after_a_send_that_may_land(open_store, mock, bucket, steps, status):
    script_writes(mock, bucket, *steps)
    with pytest.raises(StoreError) as raised:
        open_store()("create", f"s3://lake/{KEY}", "mine")
    assert raised.value.status == status


def test_reading_back_settles_a_create_whose_replies_never_come(open_store, mock, bucket):
    script_writes(mock, bucket, (True, Reply(fault="close")))
    store = open_store()
    assert store("create", f"s3://lake/{KEY}", "mine") == "protected"
    with pytest.raises(StoreError, match=r"^already exists"):
        store("create", f"s3://lake/{KEY}", "late")


def test_an_unprotected_resend_does_not_replace_a_rival(open_store, mock, bucket):
    def rival_gets_in(request):
        if request not in writes(mock):
            return bucket(request)
        bucket.objects[KEY] = b"rival" if len(writes(mock)) == 1 else request.body
        return error(500, "InternalError")

    bucket.honours_conditions, mock.respond = False, rival_gets_in
    with pytest.raises(StoreError, match=r"^already exists"):
        open_store()("create", f"s3://lake/{KEY}", "mine")
    assert bucket.objects == {KEY: b"rival"}
