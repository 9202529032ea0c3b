"""Ranged reads, uploads, listings and deletes against a scripted server, including replies that are wrong."""

import base64
import hashlib
import threading

import pytest

from support.fake_bucket import error, pattern
from support.http_mock import Reply
from support.object_stores import StoreError

MIB = 1 << 20
FILE = "s3://lake/file"
SMALL_PARTS = {"store.multipart.size": "5mb"}


def ranges(mock):
    return sorted([int(n) for n in request.headers["range"][6:].split("-")] for request in mock.requests)


def fail_first(bucket, count, reply, matches=lambda request: True):
    """A responder that gives `reply` to the first `count` requests that match."""
    left = threading.Semaphore(count)
    return lambda request: reply if matches(request) and left.acquire(blocking=False) else bucket(request)


def test_one_connection_serves_many_requests(open_store, mock):
    store = open_store()
    for number in range(5):
        store("put", FILE, str(number))
        assert store("get", FILE) == str(number)
    assert len({request.connection for request in mock.requests}) == 1


def test_a_small_file_takes_one_request(open_store, mock, bucket):
    bucket.objects["file"] = pattern(90_000)
    open_store()("ranges", FILE, 90_000, [], [[89_000, 1000], [4, 100], [50_000, 10]])
    assert ranges(mock) == [[0, 89_999]]


def test_near_ranges_share_a_request_and_far_ones_do_not(open_store, mock, bucket):
    bucket.objects["file"] = pattern(4 * MIB)
    wanted = [[3 * MIB, 1000], [100, 1000], [5000, 20_000]]
    open_store()("ranges", FILE, 4 * MIB, [wanted], [[100, 500], [5000, 20_000], [600, 500], [3 * MIB, 1000]])
    assert ranges(mock) == [[100, 24_999], [3 * MIB, 3 * MIB + 999]]


@pytest.mark.parametrize("announced", [[[[0, 24 * MIB]]], []], ids=["announced", "one read"])
def test_the_pieces_of_a_long_range_are_in_flight_together(open_store, mock, bucket, announced):
    bucket.objects["file"] = pattern(24 * MIB)
    together = threading.Barrier(6, timeout=30)
    mock.respond = lambda request: (together.wait(), bucket(request))[1]
    reads = [[at, MIB] for at in range(0, 24 * MIB, MIB)] if announced else [[0, 24 * MIB]]
    open_store()("ranges", FILE, 24 * MIB, announced, reads)
    assert ranges(mock) == [[at, at + 4 * MIB - 1] for at in range(0, 24 * MIB, 4 * MIB)]


def serve_pattern(request):
    first, last = (int(n) for n in request.headers["range"][6:].split("-"))
    body = pattern(first % 251 + last - first + 1)[first % 251 :]
    return Reply(206, body, {"Content-Range": f"bytes {first}-{last}/*"})


def test_fetching_ahead_is_bounded(open_store, mock):
    mock.respond = serve_pattern
    open_store()("ranges", FILE, 4096 * MIB, [[[0, 4096 * MIB]]], [[15 * 4 * MIB - 1, 1]])
    assert max(last for _, last in ranges(mock)) < (64 + 60) * MIB


def test_columns_longer_than_the_window_are_each_fetched_once(open_store, mock):
    mock.respond = serve_pattern
    columns = [[0, 48 * MIB], [48 * MIB, 48 * MIB]]
    reads = [[start + at, 2 * MIB] for at in range(0, 48 * MIB, 2 * MIB) for start, _ in columns]
    open_store()("ranges", FILE, 96 * MIB, [columns], reads)
    assert ranges(mock) == [[at, at + 4 * MIB - 1] for at in range(0, 96 * MIB, 4 * MIB)]


def test_a_piece_that_is_cut_short_is_fetched_again(open_store, mock, bucket):
    bucket.objects["file"] = pattern(2 * MIB)
    cut = Reply(206, bytes(1000), {"Content-Range": f"bytes 10-1009/{2 * MIB}"}, fault="cut")
    mock.respond = fail_first(bucket, 2, cut)
    open_store()("ranges", FILE, 2 * MIB, [[[10, 1000]]], [[10, 1000]])
    assert len(mock.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [
        Reply(200, bytes(100)),
        Reply(200, bytes(2 * MIB)),
        Reply(206, bytes(100)),
        Reply(206, bytes(100), {"Content-Range": "bytes 0-99/9999"}),
        Reply(206, bytes(50), {"Content-Range": "bytes 10-109/9999"}),
        Reply(206, bytes(500), {"Content-Range": "bytes 10-109/9999"}),
    ],
)
def test_any_other_range_than_the_one_asked_for_is_refused(open_store, mock, reply):
    mock.respond = lambda request: reply
    with pytest.raises(StoreError, match=r"^corrupt"):
        open_store("oss")("ranges", "oss://lake/file", 2 * MIB, [], [[10, 100]])
    assert mock.requests[0].headers["x-oss-range-behavior"] == "standard"


@pytest.mark.parametrize(("size", "methods"), [(5 * MIB, ["PUT"]), (10 * MIB + 1, ["POST", *["PUT"] * 3, "POST"])])
def test_only_a_file_larger_than_a_part_is_multipart(open_store, mock, bucket, size, methods):
    open_store("oss", SMALL_PARTS)("stream", "oss://lake/file", size)
    assert [request.method for request in mock.requests] == methods
    assert bucket.objects["file"] == pattern(size)
    for request in filter(lambda request: request.body, mock.requests):
        assert base64.b64decode(request.headers["content-md5"]) == hashlib.md5(request.body).digest()


def is_completion(request):
    return request.method == "POST" and "uploadId" in request.query


@pytest.mark.parametrize(
    ("reply", "matches"),
    [
        (Reply(fault="reset"), lambda request: request.query.get("partNumber") == "2"),
        (Reply(200, " <Error><Code>InternalError</Code></Error>"), is_completion),
        (Reply(200, "  "), is_completion),
    ],
)
def test_a_step_of_an_upload_is_retried(open_store, mock, bucket, reply, matches):
    mock.respond = fail_first(bucket, 2, reply, matches)
    open_store("s3", SMALL_PARTS)("stream", FILE, 11 * MIB)
    assert bucket.objects["file"] == pattern(11 * MIB)


def test_a_completion_whose_reply_is_lost_still_counts(open_store, mock, bucket):
    def respond(request):
        reply = bucket(request)
        return Reply(fault="close") if is_completion(request) and reply.status == 200 else reply

    mock.respond = respond
    open_store("s3", SMALL_PARTS)("stream", FILE, 6 * MIB)
    assert bucket.objects["file"] == pattern(6 * MIB)


@pytest.mark.parametrize("matches", [lambda request: request.query.get("partNumber") == "2", is_completion])
def test_a_failed_upload_is_aborted(open_store, mock, bucket, matches):
    mock.respond = fail_first(bucket, 99, error(403, "AccessDenied"), matches)
    with pytest.raises(StoreError, match=r"^denied"):
        open_store("s3", SMALL_PARTS)("stream", FILE, 11 * MIB)
    assert (bucket.objects, bucket.uploads) == ({}, {})


def test_an_object_too_large_to_copy_is_streamed(open_store, mock, bucket):
    bucket.objects["file"] = pattern(1000)
    mock.respond = fail_first(bucket, 9, error(400, "InvalidRequest"), lambda r: "x-amz-copy-source" in r.headers)
    open_store()("copy", FILE, "s3://lake/copy")
    assert bucket.objects["copy"] == pattern(1000)


@pytest.mark.parametrize("scheme", ["s3", "oss"])
def test_listing_pages_and_deleting_in_batches(open_store, mock, bucket, scheme):
    names = sorted(f"p={number}+ é%/f" for number in range(1500))
    bucket.objects = dict.fromkeys([f"t1/{name}" for name in [*names, "line\nbreak"]] + ["t10/kept"], b"")
    bucket.page_size = 400
    store = open_store(scheme)
    assert store("list", f"{scheme}://lake/t1") == ["line\nbreak", *names]
    store("delete_tree", f"{scheme}://lake/t1")
    assert list(bucket.objects) == ["t10/kept"]
    assert [request.method for request in mock.requests[8:]] == ["DELETE", "POST", "POST", "POST"]


def test_a_key_that_a_batch_could_not_delete_is_an_error(open_store, mock, bucket):
    bucket.objects = {"t/a": b"", "t/b": b""}
    partly = Reply(body="<DeleteResult><Error><Key>t/b</Key><Code>AccessDenied</Code></Error></DeleteResult>")
    replies = {("POST", "/lake/"): partly, ("DELETE", "/lake/t/b"): error(403, "AccessDenied")}
    mock.respond = lambda request: replies.get((request.method, request.path)) or bucket(request)
    with pytest.raises(StoreError, match=r"^denied.*t/b"):
        open_store()("delete_tree", "s3://lake/t")


ENTRY = (
    "<Contents><Key>{}</Key><Size>{}</Size><LastModified>{}</LastModified></Contents><IsTruncated>false</IsTruncated>"
)


@pytest.mark.parametrize(
    "content",
    [
        "",
        "<IsTruncated>true</IsTruncated>",
        "<IsTruncated>true</IsTruncated><NextContinuationToken>same</NextContinuationToken>",
        ENTRY.format("elsewhere", 1, "2026-01-02T03:04:05Z"),
        ENTRY.format("t/a", -1, "2026-01-02T03:04:05Z"),
        ENTRY.format("t/a", 1, "yesterday"),
        ENTRY.format("t/a%0", 1, "2026-01-02T03:04:05Z") + "<EncodingType>url</EncodingType>",
        "<unclosed>",
    ],
)
def test_a_listing_that_could_hide_entries_fails(open_store, mock, content):
    mock.respond = lambda request: Reply(body=f"<ListBucketResult>{content}</ListBucketResult>")
    with pytest.raises(StoreError, match=r"^corrupt"):
        open_store()("list", "s3://lake/t")


@pytest.mark.parametrize(
    ("reply", "attempts"),
    [
        (error(503, "SlowDown"), 4),
        (Reply(429), 4),
        (error(400, "RequestTimeout"), 4),
        (error(501, "NotImplemented"), 1),
        (error(403, "AccessDenied"), 1),
        (Reply(404, "<html>Not this server</html>"), 1),
        (Reply(307, headers={"Location": "/elsewhere"}), 1),
    ],
)
def test_what_is_retried_and_that_none_of_it_means_absent(open_store, mock, reply, attempts):
    mock.respond = lambda request: reply
    with pytest.raises(StoreError) as raised:
        open_store("s3", {"store.retry.count": "3"})("get", FILE)
    assert (len(mock.requests), raised.value.http_status) == (attempts, reply.status)
    assert raised.value.status != "not found"


def test_a_silent_server_times_out(open_store, mock):
    mock.respond = lambda request: Reply(fault="stall")
    with pytest.raises(StoreError, match="silent for 100 ms"):
        open_store("s3", {"s3.connection.timeout": "100ms", "s3.attempts.maximum": "0"})("get", FILE)


def test_an_oss_error_without_a_body_is_read_from_its_header(open_store, mock):
    encoded = base64.b64encode(error(403, "AccessDenied").body.encode()).decode()
    mock.respond = lambda request: Reply(403, headers={"x-oss-err": encoded})
    with pytest.raises(StoreError, match=r"AccessDenied.*request id R1"):
        open_store("oss")("stat", "oss://lake/file")
