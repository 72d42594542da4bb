"""The lint that keeps the folders of core/src in one order."""

import sys
from pathlib import Path

import pytest
from processes import run

ROOT = Path(__file__).parents[2]


def lint(source):
    return run(sys.executable, ROOT / "cmake/setup/check_include_order.py", source)


@pytest.mark.parametrize(
    ("name", "line", "finding"),
    [
        ("ops/a.cpp", '#include "graph/node.hpp"', ""),
        ("graph/a.cpp", '#include "ops/sort.hpp"', "a.cpp:2: graph must not include ops/sort.hpp"),
        ("graph/deep/a.hpp", "  # include <layout/b.hpp>", "graph must not include layout/b.hpp"),
        ("graph/a.cpp", '#include "../ops/sort.hpp"', "graph must not include ../ops/sort.hpp"),
        ("extras/a.cpp", "", "is in no folder of the order"),
    ],
)
def test_only_an_include_down_the_order_passes(tmp_path, name, line, finding):
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text(f"#include <vector>\n{line}\n")
    result = lint(tmp_path)
    assert result.returncode == bool(finding)
    assert finding in result.stdout
