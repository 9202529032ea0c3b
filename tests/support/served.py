"""A `cenote serve` of the test's own."""

import contextlib
import http.client
import json
import re
import ssl
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from support.command import PROGRAM, Cenote
from support.gateway import wait_until

ADMIN_TOKEN = "the-admin-token-of-this-test"
API = "/v1/default"


@dataclass
class Answer:
    status: int
    content: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.content) if self.content else None


def route(table: str) -> str:
    """The path of `db.table`, below the prefix."""
    database, name = table.split(".", 1)
    return f"databases/{quote(database, safe='')}/tables/{quote(name, safe='')}"


def resource(name: str | None, kind: str = "table") -> dict[str, str]:
    """The protocol's form of what `cenote grant` calls a RESOURCE."""
    if name in (None, "*"):
        return {"type": "CATALOG_ALL" if name else "CATALOG"}
    database, _, inner = str(name).partition(".")
    if inner in ("", "*"):
        return {"type": "DATABASE_ALL" if inner else "DATABASE", "database": database}
    return {"type": kind.upper(), "database": database, kind: inner}


class Served:
    """Serves `warehouse`, by default `folder`/warehouse, on a free port. Use it in a `with`.

    `wrapper` goes before the command line. With no `admin_token`, the server makes its own.
    """

    def __init__(
        self,
        folder: Path,
        *flags: object,
        warehouse: object = None,
        admin_token: str | None = ADMIN_TOKEN,
        environment: dict[str, str] | None = None,
        wrapper: Sequence[object] = (),
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.warehouse = folder, warehouse or folder / "warehouse"
        self.log_file, self.output_file = folder / "serve.log", folder / "serve.out"
        listen = () if "--listen" in flags else ("--listen", "127.0.0.1:0")
        command = [str(part) for part in (*wrapper, PROGRAM, "serve", self.warehouse, *listen, *flags)]
        given = {"HOME": str(folder), **({"CENOTE_ADMIN_TOKEN": admin_token} if admin_token else {})}
        with self.log_file.open("w") as log, self.output_file.open("w") as output:
            self.process = subprocess.Popen(
                command, cwd=folder, env=given | (environment or {}), stdout=output, stderr=log
            )
        self.url = wait_until(self.announcement)[1]
        self.port = int(urlsplit(self.url).port or 0)
        gateway = re.search(r"the gateway is at (\S+)\n", self.log)
        self.gateway_url = gateway and gateway[1]
        self.tls: ssl.SSLContext | None = None  # set it to speak HTTPS

    def announcement(self) -> re.Match[str] | None:
        assert self.process.poll() is None, self.log
        return re.search(r"serving the catalog at (\S+)\n", self.log)

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def connect(self) -> http.client.HTTPConnection:
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def request(self, method: str, path: str, body: object = None, token: str | None = ADMIN_TOKEN) -> Answer:
        """A path with no leading slash is below the prefix. A body that is not bytes is sent as JSON."""
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, path if path.startswith("/") else f"{API}/{path}", content, headers)
            reply = connection.getresponse()
            return Answer(reply.status, reply.read())

    def __call__(
        self, method: str, path: str, body: object = None, token: str | None = ADMIN_TOKEN, status: int = 200
    ) -> Any:
        """The JSON of the answer, which must have this status."""
        __tracebackhide__ = True
        answer = self.request(method, path, body, token)
        assert answer.status == status, f"{method} {path}: {answer.status}, not {status}: {answer.content!r}"
        return answer.json

    def add_user(self, name: str, admin: bool = False) -> str:
        """The new user's token."""
        return str(self("POST", "cenote/users", {"name": name, "admin": admin})["token"])

    def grant(self, user: str, access: str, name: str | None = None, kind: str = "table") -> None:
        """`access` is the protocol's word, such as SELECT or UPDATE."""
        self("POST", "permissions/grant", {"principal": user, "access": access, "resource": resource(name, kind)})

    def revoke(self, user: str, access: str, name: str | None = None, kind: str = "table") -> None:
        self("POST", "permissions/revoke", {"principal": user, "access": access, "resource": resource(name, kind)})

    def cenote(self, token: str = ADMIN_TOKEN) -> Cenote:
        """The command as a client that holds only this token."""
        return Cenote(self.folder, self.url, environment={"CENOTE_TOKEN": token})

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> "Served":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self.kill()
        elif self.process.returncode is None:
            self.stop()
