"""A bucket in memory for http_mock, in both dialects, whose quirks a test can choose. It checks no signature."""

import threading
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from support.http_mock import Reply

MODIFIED = "Fri, 02 Jan 2026 03:04:05 GMT"


def error(status, code, message="It went wrong."):
    return Reply(status, f"<Error><Code>{code}</Code><Message>{message}</Message><RequestId>R1</RequestId></Error>")


def pattern(size):
    """What the store shell writes and expects."""
    return (bytes(range(251)) * (size // 251 + 1))[:size]


class FakeBucket:
    """Addressed in path style. `versioning` is OSS's status, or the reply to asking for it."""

    def __init__(self, honours_conditions=True, versioning=None, page_size=1000):
        self.honours_conditions, self.versioning, self.page_size = honours_conditions, versioning, page_size
        self.objects, self.uploads = {}, {}
        self.lock = threading.Lock()

    def __call__(self, request):
        key = request.path.split("/", 2)[2]
        with self.lock:
            if not key:
                return self.on_bucket(request)
            if "uploads" in request.query or "uploadId" in request.query:
                return self.on_upload(request, key)
            if request.method == "PUT":
                return self.put(request, key)
            if request.method == "DELETE":
                self.objects.pop(key, None)
                return Reply(204)
            return self.get(request, key)

    def on_bucket(self, request):
        if "versioning" in request.query:
            if isinstance(self.versioning, Reply):
                return self.versioning
            status = f"<Status>{self.versioning}</Status>" if self.versioning else ""
            return Reply(body=f"<VersioningConfiguration>{status}</VersioningConfiguration>")
        if "delete" in request.query:
            for key in ElementTree.fromstring(request.body).iter("Key"):
                self.objects.pop(key.text, None)
            return Reply(body="<DeleteResult/>")
        after = request.query.get("continuation-token", "")
        keys = sorted(key for key in self.objects if key.startswith(request.query["prefix"]) and key > after)
        page, more = keys[: self.page_size], len(keys) > self.page_size
        body = f"<EncodingType>url</EncodingType><IsTruncated>{str(more).lower()}</IsTruncated>"
        if more:
            token = quote(page[-1]) if request.headers["authorization"].startswith("OSS") else page[-1]
            body += f"<NextContinuationToken>{token}</NextContinuationToken>"
        for key in page:
            facts = f"<Size>{len(self.objects[key])}</Size><LastModified>2026-01-02T03:04:05.000Z</LastModified>"
            body += f"<Contents><Key>{quote(key)}</Key>{facts}</Contents>"
        return Reply(body=f"<ListBucketResult>{body}</ListBucketResult>")

    def on_upload(self, request, key):
        if "uploads" in request.query:
            self.uploads[key] = {}
            return Reply(body="<InitiateMultipartUploadResult><UploadId>u+1</UploadId></InitiateMultipartUploadResult>")
        if key not in self.uploads or request.query["uploadId"] != "u+1":
            return error(404, "NoSuchUpload")
        if request.method == "PUT":
            tag = f'"part {request.query["partNumber"]}"'
            self.uploads[key][tag] = request.body
            return Reply(headers={"ETag": tag})
        parts = self.uploads.pop(key)
        if request.method == "DELETE":
            return Reply(204)
        self.objects[key] = b"".join(parts[tag.text] for tag in ElementTree.fromstring(request.body).iter("ETag"))
        return Reply(body="  \n<?xml version='1.0'?><CompleteMultipartUploadResult/>")

    def put(self, request, key):
        if key in self.objects and self.honours_conditions:
            if request.headers.get("if-none-match") == "*":
                return error(412, "PreconditionFailed")
            if request.headers.get("x-oss-forbid-overwrite") == "true":
                return error(409, "FileAlreadyExists")
        source = request.headers.get("x-amz-copy-source") or request.headers.get("x-oss-copy-source")
        self.objects[key] = self.objects[unquote(source).split("/", 2)[2]] if source else request.body
        return Reply(body="<CopyObjectResult/>" if source else "")

    def get(self, request, key):
        if key not in self.objects:
            return error(404, "NoSuchKey")
        content = self.objects[key]
        if "range" not in request.headers:
            return Reply(200, content, {"Last-Modified": MODIFIED})
        first, last = map(int, request.headers["range"].removeprefix("bytes=").split("-"))
        part = content[first : last + 1]
        return Reply(206, part, {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{len(content)}"})
