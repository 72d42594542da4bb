"""The tree of a correction, once its inputs that are strings are known."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from .._fallbacks import lack
from .formulas import read_real


@dataclass(eq=False)
class Split:
    """Chooses a child by the bin of an input.

    Attributes:
        bins: A list of edges, or a tuple of the count and the two ends of equal bins.
        children: One for each bin. Unless it wraps, also first for below and last for above.
    """

    input: str
    bins: list[float] | tuple[int, float, float]
    wraps: bool
    children: list[Node]


@dataclass(eq=False)
class Formula:
    """An expression of some inputs."""

    expression: str
    variables: tuple[str, ...]
    parameters: Sequence[float]


@dataclass(eq=False)
class Transform:
    """Evaluates `content` with the result of `rule` for one input."""

    input: str
    rule: Node
    content: Node


#: None stands for the values that are an error.
Node: TypeAlias = "Split | Formula | Transform | float | None"

_EXACT_LENGTH = 15


@functools.lru_cache(maxsize=1 << 16)
def _edge(edge: float | str) -> float:
    text = repr(float(edge))
    is_exact = not math.isfinite(float(edge)) or (len(text) <= _EXACT_LENGTH and "e" not in text)
    return float(edge) if is_exact else read_real(text)


class Reader:
    """Reads the JSON of one correction, with given strings."""

    def __init__(self, correction: Mapping[str, Any], strings: Mapping[str, str]) -> None:
        self._formulas = correction.get("generic_formulas") or ()
        self._strings = strings

    def node(self, data: Any) -> Node:
        """Raises NotImplementedError for a node that cannot run on a device."""
        if not isinstance(data, dict):
            return None if data is None else float(data)
        kind = data["nodetype"]
        if kind == "binning":
            return self._bins([data["input"]], [data["edges"]], data["content"], data["flow"])
        if kind == "multibinning":
            return self._bins(data["inputs"], data["edges"], data["content"], data["flow"])
        if kind == "category":
            return self._category(data)
        if kind == "transform":
            return Transform(data["input"], self.node(data["rule"]), self.node(data["content"]))
        if kind not in {"formula", "formularef"}:
            raise lack(f"a correction's node {kind}")
        formula = data if kind == "formula" else self._formulas[data["index"]]
        variables = tuple(formula["variables"])
        return Formula(formula["expression"], variables, data.get("parameters") or ())

    def _bins(self, inputs: list[str], edges: list[Any], content: list[Any], flow: Any) -> Node:
        rule = flow if isinstance(flow, str) else "default"
        default = None if isinstance(flow, str) else self.node(flow)
        nodes = list(map(self.node, content))
        for name, axis in zip(reversed(inputs), reversed(edges), strict=True):
            bins: list[float] | tuple[int, float, float]
            if isinstance(axis, dict):
                count = axis["n"]
                bins = (count, _edge(axis["low"]), _edge(axis["high"]))
            else:
                count, bins = len(axis) - 1, list(map(_edge, axis))
            rows = [nodes[start : start + count] for start in range(0, len(nodes), count)]
            if rule == "clamp":
                rows = [[row[0], *row, row[-1]] for row in rows]
            elif rule != "wrap":
                rows = [[default, *row, default] for row in rows]
            nodes = [Split(name, bins, rule == "wrap", row) for row in rows]
        return nodes[0]

    def _category(self, data: Mapping[str, Any]) -> Node:
        values = {item["key"]: item["value"] for item in reversed(data["content"])}
        if data["input"] in self._strings:
            return self.node(values.get(self._strings[data["input"]], data.get("default")))
        default = self.node(data.get("default"))
        if not values:
            return default
        edges = sorted({edge for key in values for edge in (key, key + 1)})
        inside = [self.node(values[key]) if key in values else default for key in edges[:-1]]
        return Split(data["input"], list(map(float, edges)), False, [default, *inside, default])
