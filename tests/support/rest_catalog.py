"""A scripted REST catalog on loopback, and a shell on Cenote's REST client."""

import json
import subprocess
import threading
import uuid
from types import SimpleNamespace
from urllib.parse import unquote_plus

from support import BUILD
from support.http_mock import MockServer, Reply

NOW = 1744775086000  # 2025-04-16T03:44:46Z
HOUR = 3600_000
TOKEN = "bearer-secret-1"


def reply(body, status=200, **headers):
    return Reply(status, json.dumps(body), {name.replace("_", "-"): value for name, value in headers.items()})


def refusal(code, kind=None, name=None, message="the server says no"):
    return reply({"code": code, "resourceType": kind, "resourceName": name, "message": message}, code)


class ScriptedCatalog(MockServer):
    """Answers from `script` where that has the route, and otherwise keeps tables and their snapshots plainly.

    Tables go under `location`, which is the directory `folder` seen from the client. `script` maps "METHOD last-part"
    to a reply, a function of the request, or a list of those to give in turn. `token` is a function of a table's name.
    """

    def __init__(self, folder, location=None):
        super().__init__(self.answer)
        self.folder, self.location = folder, location or str(folder)
        self.config = {"defaults": {"prefix": "p"}}
        self.script, self.tables, self.partitions = {}, {}, []
        self.token = None
        self.lock = threading.Lock()

    def add(self, name="t", columns=(("id", "INT"),), options=None):
        columns = [{"id": number, "name": column, "type": kind} for number, (column, kind) in enumerate(columns)]
        self.register(name, {"fields": columns, "options": options or {}})

    def register(self, name, schema):
        path = schema["options"].get("path")
        place = {"path": path or f"{self.location}/{name}", "isExternal": bool(path)}
        self.tables[name] = {"id": uuid.uuid4().hex, "name": name, "schemaId": 0, "schema": schema, **place}
        if not path and schema["options"].get("type") != "format-table":
            stored = {"version": 3, "id": 0, "highestFieldId": 99, "partitionKeys": [], "primaryKeys": [], **schema}
            (self.folder / name / "schema").mkdir(parents=True, exist_ok=True)
            (self.folder / name / "schema" / "schema-0").write_text(json.dumps(stored))

    def sent(self, route):
        """The requests so far that a key of `script` would match."""
        return [request for request in self.requests if self.route_of(request) == route]

    @staticmethod
    def route_of(request):
        return f"{request.method} {request.target.partition('?')[0].rpartition('/')[2]}"

    def answer(self, request):
        scripted = self.script.get(self.route_of(request))
        if isinstance(scripted, list):
            scripted = scripted.pop(0) if scripted else None
        if scripted:
            return scripted(request) if callable(scripted) else scripted
        return self.plainly(request)

    def plainly(self, request):
        match [request.method, *map(unquote_plus, request.target.partition("?")[0].split("/")[2:])]:
            case ["GET", "config"]:
                return reply(self.config)
            case ["POST", _, "databases", _, "tables"]:
                body = json.loads(request.body)
                self.register(body["identifier"]["object"], body["schema"])
            case [_, _, "databases", _, "tables", name, *rest]:
                table = self.tables.get(name.partition("$")[0])
                return self.about(table, rest, request) if table else refusal(404, "TABLE", name)
        return reply({})

    def about(self, table, rest, request):
        match [request.method, *rest]:
            case ["GET"]:
                return reply(table)
            case ["GET", "token"]:
                return reply(self.token(table["name"]))
            case ["GET", "snapshot"]:
                latest = table.get("latest")
                return reply({"snapshot": {"snapshot": latest}}) if latest else refusal(404, "SNAPSHOT")
            case ["POST", "commit"]:
                return reply({"success": self.commit(table, json.loads(request.body))})
            case ["GET", "partitions"]:
                return reply({"partitions": [{"spec": spec} for spec in self.partitions]})
            case ["POST", "partitions"]:
                specs = json.loads(request.body)["partitionSpecs"]
                self.partitions += [spec for spec in specs if spec not in self.partitions]
            case ["GET", "tags", name]:
                return refusal(404, "TAG", name)
        return reply({})

    def commit(self, table, body):
        with self.lock:
            if body["tableId"] != table["id"] or body["baseSnapshotUuid"] != table.get("latest", {}).get("uuid"):
                return False
            table["latest"] = snapshot = body["snapshot"]
            folder = self.folder / table["name"] / "snapshot"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "next").write_text(json.dumps(snapshot))
            (folder / "next").rename(folder / f"snapshot-{snapshot['id']}")
            return True


class RestShell:
    """tests/tools/rest_shell.c. A call gives the whole reply; `ok` insists on success and gives the result."""

    def __init__(self):
        self.process = subprocess.Popen(
            [BUILD / "tools" / "rest_shell"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={}
        )

    def __call__(self, op, **arguments):
        print(json.dumps({"op": op, **arguments}), file=self.process.stdin, flush=True)
        return SimpleNamespace(**json.loads(self.process.stdout.readline()))

    def ok(self, op, **arguments):
        __tracebackhide__ = True
        answer = self(op, **arguments)
        assert answer.status == "ok", answer
        return answer.result

    def connect(self, server, options=None, table="db.t", **arguments):
        """Opens the catalog and perhaps a table, and forgets the requests that this took."""
        self.ok(
            "catalog", uri=server.url, options={"token": TOKEN} if options is None else options, now=NOW, **arguments
        )
        if table:
            self.ok("table", name=table)
        server.requests.clear()

    def close(self):
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0
