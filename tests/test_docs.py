"""The Python blocks of the README and of each page of the manual run, top to bottom."""

import doctest
import re
import textwrap
from pathlib import Path

import pytest

import restride as rs

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
OPTIONAL = {"PIL", "cv2", "dask", "distributed", "jax", "ml_dtypes", "onnx", "onnxruntime"}
OPTIONAL |= {"pyarrow", "skimage", "threadpoolctl", "torch"}


def blocks(page):
    """Each block with the number of lines above it."""
    text = page.read_text(encoding="utf-8")
    return [(text.count("\n", 0, m.start(2)), textwrap.dedent(m[2])) for m in BLOCK.finditer(text)]


def run_block(page, line, code, namespace):
    if not code.startswith(">>>"):
        exec(compile("\n" * line + code, page, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), line)
    try:
        doctest.DebugRunner(verbose=False).run(test, clear_globs=False)
    except doctest.UnexpectedException as failure:
        raise failure.exc_info[1] from None
    except doctest.DocTestFailure as failure:
        pytest.fail(f"{failure.example.source}gave\n{failure.got}not\n{failure.example.want}")
    namespace.update(test.globs)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A page may write files and set the number of threads."""
    monkeypatch.chdir(tmp_path)
    threads = rs.get_num_threads()
    yield
    rs.set_num_threads(threads)


PAGES = [
    page for page in (*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))) if blocks(page)
]


@pytest.mark.usefixtures("scratch")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs(page):
    namespace = {"__name__": "page"}
    try:
        for line, code in blocks(page):
            run_block(page, line, code, namespace)
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL:
            raise
        pytest.skip(f"{error.name} is not installed")


def test_the_readme_has_an_example():
    assert ROOT / "README.md" in PAGES
