"""How tests reach an object store: its options for the command, its contents through boto3, and a shell on Cenote's
store layer."""

import json
import os
import subprocess
import tempfile
import uuid
from dataclasses import dataclass, replace
from typing import Any

import boto3

from support import BUILD
from support.command import FOREIGN_SETTINGS
from support.minio import ACCESS_KEY, BUCKET, SECRET_KEY


@dataclass(frozen=True)
class Endpoint:
    """A server on loopback, spoken to in one dialect: "s3" or "oss"."""

    port: int
    scheme: str = "s3"
    access_key: str = ACCESS_KEY
    secret_key: str = SECRET_KEY
    token: str | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def options(self) -> dict[str, str]:
        if self.scheme == "oss":
            keys = {"accessKeyId": self.access_key, "accessKeySecret": self.secret_key}
            keys |= {"securityToken": self.token} if self.token else {}
            return {f"fs.oss.{name}": value for name, value in {"endpoint": self.url, **keys}.items()}
        keys = {"access-key": self.access_key, "secret-key": self.secret_key, "region": "us-east-1"}
        keys |= {"session.token": self.token} if self.token else {}
        return {
            f"s3.{name}": value for name, value in {"endpoint": self.url, "path.style.access": "true", **keys}.items()
        }

    def through(self, port: int) -> "Endpoint":
        """The same, by way of a proxy."""
        return replace(self, port=port)

    def fresh_location(self) -> str:
        return f"{self.scheme}://{BUCKET}/{uuid.uuid4().hex[:12]}"

    def client(self, service: str = "s3", **settings: Any) -> Any:
        keys = {"aws_access_key_id": self.access_key, "aws_secret_access_key": self.secret_key}
        given = {"endpoint_url": self.url, "region_name": "us-east-1", "aws_session_token": self.token}
        return boto3.client(service, **given | keys | settings)

    def names(self, location: str) -> list[str]:
        """The objects below a location, from there down."""
        prefix = location.split("/", 3)[3] + "/"
        pages = self.client().get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        return [item["Key"].removeprefix(prefix) for page in pages for item in page.get("Contents", [])]


class StoreError(Exception):
    """Its text starts with the status, such as "not found"."""

    def __init__(self, reply: dict[str, Any]) -> None:
        super().__init__(f"{reply['status']}: {reply['message']}")
        self.status, self.http_status = reply["status"], reply["http_status"]


class StoreShell:
    """One process with one store: see tests/tools/store_shell.c. Use it in a `with`."""

    def __init__(self, options: dict[str, str], environment: dict[str, str] | None = None) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN_SETTINGS)}
        self.log_file = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [BUILD / "tools" / "store_shell", *(f"{key}={value}" for key, value in options.items())],
            env=inherited | {"HOME": os.devnull, **(environment or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log_file,
            encoding="utf-8",
        )

    @property
    def log(self) -> str:
        self.log_file.seek(0)
        return self.log_file.read()

    def send(self, *words: object) -> None:
        print(json.dumps(words), file=self.process.stdin, flush=True)

    def receive(self) -> Any:
        assert self.process.stdout
        line = self.process.stdout.readline()
        assert line, f"the shell ended:\n{self.log}"
        reply = json.loads(line)
        if reply["status"] != "ok":
            raise StoreError(reply)
        return reply["result"]

    def __call__(self, *words: object) -> Any:
        self.send(*words)
        return self.receive()

    def __enter__(self) -> "StoreShell":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self.process.kill()
        with self.log_file:
            self.process.communicate(timeout=60)
            assert failure or self.process.returncode == 0, self.log
