"""The Python examples of the README and the docs."""

import re

from support import ROOT

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if "```python" in page.read_text()]


def examples_of(page):
    """Each one's source, after as many empty lines as put it at its place in the page."""
    text = page.read_text()
    blocks = re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    sources = ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in blocks]
    assert len(sources) == text.count("```python")
    return sources


def run_examples(page, sources, **given):
    """Runs them in order, in one namespace, and returns that."""
    for source in sources:
        exec(compile(source, str(page), "exec"), given)
    return given
