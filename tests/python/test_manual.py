"""The examples in the tutorial and on the page about files."""

import doctest
import re
import sys
from pathlib import Path

from processes import run

import serrate as ak

ROOT = Path(__file__).resolve().parents[2]


def failures_in(name, **names):
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), names, name, None, 0)
    assert examples.examples
    return doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed


def test_the_page_on_files(device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ak.Stream(device):
        assert failures_in("files.md", device=device) == 0


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generated = run(sys.executable, ROOT / "examples/python/generate.py", "events.parquet")
    assert generated.returncode == 0, generated.stderr
    assert failures_in("tutorial.md") == 0


def test_the_readme(capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out == f"{[[52 / 128, 31.5 / 128], [], [44.5 / 128]]}\n"
