"""Runs every Python example of the manual. Those that need Ray run in test_python_ray.py, which has a cluster."""

import pytest

from support import ROOT
from support.examples import PAGES, examples_of, run_examples


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of(page, command, pypaimon, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page.name == "getting-started.md":  # its shell examples come first
        command("write", "shop.orders", ROOT / "examples/orders.csv", "--create", "--primary-key", "id")
        command("write", "shop.orders", ROOT / "examples/changes.jsonl")
    sources = [source for source in examples_of(page) if "cenote.ray" not in source or page.name != "python.md"]
    defined = run_examples(page, sources)
    for name in [name for name in defined if name.startswith("test_")]:
        defined[name](cenote=command, peer=pypaimon)
