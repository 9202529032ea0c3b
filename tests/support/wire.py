"""Single requests to an object store, signed by botocore or oss2, with full control of their bytes and timing."""

import http.client
import re
import socket
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote

import oss2
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from support.minio import BUCKET


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def texts(self, element):
        return re.findall(f"<{element}>(.*?)</{element}>", self.body.decode())

    @property
    def outcome(self):
        """The status and, for an error, its code: "200", "404 NoSuchKey"."""
        return " ".join([str(self.status), *(self.texts("Code") if self.status >= 400 else [])])

    @property
    def generation(self):
        return int(self.headers["x-cenote-generation"])


class PromisingSigner(S3SigV4Auth):
    """Signs for the x-amz-content-sha256 that it is given."""

    promise = "UNSIGNED-PAYLOAD"

    def payload(self, request):
        return self.promise


class Exchange:
    """One request on a connection of its own."""

    def __init__(self, port, head, method="PUT"):
        self.method = method
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.socket.sendall(head)

    def is_told_to_continue(self):
        if not self.socket.recv(13, socket.MSG_PEEK | socket.MSG_WAITALL).startswith(b"HTTP/1.1 100"):
            return False
        self.socket.recv(len(b"HTTP/1.1 100 Continue\r\n\r\n"), socket.MSG_WAITALL)
        return True

    def finish(self, rest=b""):
        with self.socket:
            self.socket.sendall(rest)
            with http.client.HTTPResponse(self.socket, method=self.method) as reply:
                reply.begin()
                return Answer(reply.status, reply.headers, reply.read())


class Wire:
    """Speaks the endpoint's dialect. `own` is that dialect's header prefix."""

    def __init__(self, endpoint, bucket=BUCKET):
        self.endpoint, self.bucket = endpoint, bucket
        self.is_oss = endpoint.scheme == "oss"
        self.own = "x-oss-" if self.is_oss else "x-amz-"

    def target(self, key, query=""):
        return f"/{self.bucket}{'/' if self.bucket else ''}{quote(key)}{'?' if query else ''}{query}"

    def signed(self, method, key, headers=None, query=""):
        """The headers, with those of the signature. A value in `query` must be percent-encoded."""
        at, headers = self.endpoint, {name: str(value) for name, value in (headers or {}).items()}
        headers["Host"] = f"127.0.0.1:{at.port}"
        if self.is_oss:
            request = oss2.http.Request(method, at.url, params=dict(parse_qsl(query, True)), headers=headers)
            keys = (at.access_key, at.secret_key)
            (oss2.StsAuth(*keys, at.token) if at.token else oss2.Auth(*keys))._sign_request(request, self.bucket, key)
            return {name: value for name, value in request.headers.items() if value is not None}
        signer = PromisingSigner(Credentials(at.access_key, at.secret_key, at.token), "s3", "us-east-1")
        signer.promise = headers.pop("x-amz-content-sha256", signer.promise)
        request = AWSRequest(method, at.url + self.target(key, query), headers)
        signer.add_auth(request)
        return dict(request.headers.items())

    def head(self, method, target, headers):
        lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
        return "\r\n".join(lines).encode()

    def start(self, method, target, headers):
        return Exchange(self.endpoint.port, self.head(method, target, headers), method)

    def __call__(self, method, key="", body=b"", headers=None, query=""):
        signed = self.signed(method, key, headers, query) | {"Content-Length": len(body)}
        return self.start(method, self.target(key, query), signed).finish(body)

    def hold(self, method, key, body, headers=None, query=""):
        """Sends all but the last byte of a request that the server has accepted. The result sends that byte."""
        signed = self.signed(method, key, headers, query) | {"Content-Length": len(body), "Expect": "100-continue"}
        exchange = self.start(method, self.target(key, query), signed)
        assert exchange.is_told_to_continue(), exchange.finish()
        exchange.socket.sendall(body[:-1])
        return lambda: exchange.finish(body[-1:])

    def put(self, key, body=b"x", headers=None):
        answer = self("PUT", key, body, headers)
        assert answer.status == 200, answer.body
        return answer

    def get(self, key):
        """The object's bytes, or None."""
        answer = self("GET", key)
        assert answer.outcome in ("200", "404 NoSuchKey"), answer.body
        return answer.body if answer.status == 200 else None

    def copy(self, source, key, headers=None):
        return self("PUT", key, headers={f"{self.own}copy-source": self.target(source), **(headers or {})})

    def upload(self, key, *parts, headers=None):
        """Uploads the parts, and gives the body and the query of the request that would complete them."""
        query = "uploadId=" + self("POST", key, headers=headers, query="uploads").texts("UploadId")[0]
        listed = ""
        for number, part in enumerate(parts, 1):
            etag = self("PUT", key, part, query=f"partNumber={number}&{query}").headers["ETag"]
            listed += f"<Part><PartNumber>{number}</PartNumber><ETag>{etag}</ETag></Part>"
        return f"<CompleteMultipartUpload>{listed}</CompleteMultipartUpload>".encode(), query

    def delete_all(self, *keys):
        listed = "".join(f"<Object><Key>{key}</Key></Object>" for key in keys)
        return self("POST", body=f"<Delete>{listed}</Delete>".encode(), query="delete")
