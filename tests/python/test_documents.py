"""The example and the manual's Python code run. tests/docs runs its other code."""

import re
import runpy
import sys

import pytest

import buckram
from samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_code_blocks(page, tmp_path, monkeypatch):
    """A page's blocks run in order, as one program, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(), {}
    for block in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        lines_before = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(lines_before + block[1], page, "exec"), names)
    assert names["buckram"] is buckram


def test_the_manual_names_all_that_is_public():
    manual = (ROOT / "docs/reference/python.md").read_text()
    assert [name for name in buckram.__all__ if not re.search(rf"`{name}\b", manual)] == []


def test_the_reference_names_the_calls_of_the_headers():
    headers = "".join(path.read_text() for path in (ROOT / "host/include/buckram").glob("*.h"))
    calls = set(re.findall(r"^BK_API [^(]*\b(bk_\w+)\(", headers, re.MULTILINE))
    named = set(re.findall(r"`(bk_\w+)`", (ROOT / "docs/reference/c-api.md").read_text()))
    assert len(calls) > 50 and calls - named == set()
    assert [name for name in named if not re.search(rf"\b{name}\b", headers)] == []


def test_the_first_program_of_the_guide_is_the_example():
    guide = (ROOT / "docs/guides/first-program.md").read_text()
    assert (ROOT / "examples/first.c").read_text() in guide


def test_the_cloth_example(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["cloth.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples/cloth.py"), run_name="__main__")
    assert re.match(r"[1-9]\d* collisions prevented, 0 left", capsys.readouterr().out)
    heights = buckram.read_mesh(max(tmp_path.iterdir())).positions[:, 1]
    assert 0 < heights.min() < 0.2 < 0.4 < heights.max()
