"""What a client of the servers can rely on, one fact a line. The routes come from the servers' own tables, which
tests/server and tests/gateway hold against running ones."""

import re
import tempfile
from pathlib import Path

from support import ROOT
from support.served import Served

FORMS = ROOT / "src/catalog/rest/wire/routes.c"
RULES = ROOT / "src/server/catalog/routes/routes.c"
OPERATIONS = ROOT / "src/server/gateway/operations/routes.c"


def text_of(expression, source):
    """Of C string literals, and of macros that stand for such."""
    macros = dict(re.findall(r"^#define (\w+) (.*)", source, re.MULTILINE))
    parts = re.findall(r'"([^"]*)"|(\w+)', expression)
    return "".join(text_of(macros.get(macro, ""), source) if macro else literal for literal, macro in parts)


def catalog_lines(forms, rules):
    """A route without a handler gets 501."""
    served = re.findall(r"\[(CN_ROUTE_\w+)\] = \{\s*cn_serve_", rules)
    found = {name: rest for name, *rest in re.findall(r'\[(CN_ROUTE_\w+)\] = \{"(\w+)",([^,]*),', forms)}
    return {f"catalog {found[name][0]} {text_of(found[name][1], forms)}" for name in served}


def gateway_lines(source):
    for methods, target, selector, others in re.findall(r'\{"([A-Z;]+)", ([A-Z]+), ([^,]+), ([^,]+), \{', source):
        for method in methods.split(";"):
            route = f"gateway {method} {target.lower()}?{text_of(selector, source)}".rstrip("?")
            yield route
            yield from (f"{route} takes {name}" for name in text_of(others, source).split(";") if name)


def monitoring_lines():
    with tempfile.TemporaryDirectory() as folder, Served(Path(folder)) as server:
        answers = {path: server.request("GET", path, token=None) for path in ("/healthz", "/metrics")}
    yield from (f"catalog GET {path}" for path, answer in answers.items() if answer.status == 200)
    metrics = re.findall(r"^# TYPE (\S+) (\w+)", answers["/metrics"].content.decode(), re.MULTILINE)
    yield from (f"metric {name} is a {kind}" for name, kind in metrics)


def lines():
    catalog = catalog_lines(FORMS.read_text(), RULES.read_text())
    return {*catalog, *gateway_lines(OPERATIONS.read_text()), *monitoring_lines()}
