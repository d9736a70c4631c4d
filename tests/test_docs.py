"""The Python blocks of the README and of each page of the manual run, top to bottom."""

import re
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
OPTIONAL = {"cv2", "torch"}


def blocks(page):
    """Each block with the number of lines above it."""
    text = page.read_text(encoding="utf-8")
    return [(text.count("\n", 0, m.start(2)), textwrap.dedent(m[2])) for m in BLOCK.finditer(text)]


PAGES = [
    page for page in (*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))) if blocks(page)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs(page):
    namespace = {"__name__": "page"}
    try:
        for line, code in blocks(page):
            exec(compile("\n" * line + code, page, "exec"), namespace)
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL:
            raise
        pytest.skip(f"{error.name} is not installed")


def test_the_readme_has_an_example():
    assert ROOT / "README.md" in PAGES
