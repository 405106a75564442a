"""Runs the guides' code and the examples, each of which asserts its own results."""

import re
import runpy

import pytest
from models import ROOT


@pytest.mark.parametrize("page", ["tutorial.md", "python.md", "cvxpy.md", "adapters.md", "derivatives.md"])
def test_a_guides_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = ROOT / "docs" / page
    text = path.read_text(encoding="utf-8")
    blocks = list(re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    assert blocks
    names = {}
    for block in blocks:
        if "import torch" in block[1]:
            pytest.importorskip("cvxpylayers.torch")
        lines_before = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(lines_before + block[1], path, "exec"), names)  # noqa: S102


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name)
def test_an_example_runs(path, capsys):
    if "import torch" in path.read_text(encoding="utf-8"):
        pytest.importorskip("torch")
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out
