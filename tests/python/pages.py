"""Runs the examples in the manual."""

import doctest
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def failures_in(name, **names):
    """How many examples on a page fail, with these names defined. It must have some."""
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), names, name, None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert results.attempted > 0
    return results.failed
