"""A correction's tree as a few lookups and formulas over whole arrays.

Each item has a state: the number of the node that it has reached. One lookup takes all the items
at nodes that split on the same input a step down, however many those nodes are. At the leaves, all
formulas of one expression are computed once, with parameters that are looked up by the state.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from .._fallbacks import lack
from .._lookup import Lookup
from .correction_nodes import Formula, Node, Split, Transform
from .formulas import choose, compile_formula

Inputs: TypeAlias = Mapping[str, Any]
#: Takes the inputs, and the states, which are not used where there is only one node.
Plan: TypeAlias = Callable[[Inputs, Any], Any]

MOST_ENTRIES = 1 << 24


class Planner:
    """Makes the plans of one correction.

    Args:
        integers: The names of the inputs that are integers.
        device: Where the tables go.
    """

    def __init__(self, integers: set[str], device: str) -> None:
        self._integers = integers
        self._device = device

    def plan(self, nodes: Sequence[Node]) -> Plan:
        """The values of the items that are at these nodes."""
        if split := next((node for node in nodes if isinstance(node, Split)), None):
            return self._step(nodes, split)
        groups: defaultdict[Any, list[int]] = defaultdict(list)
        for number, node in enumerate(nodes):
            groups[_leaf_key(node)].append(number)
        plans = [
            (self._by_state([i in chosen for i in range(len(nodes))]), self._leaves(nodes, chosen))
            for chosen in map(set, groups.values())
        ]

        def run(inputs: Inputs, state: Any) -> Any:
            result = plans[0][1](inputs, state)
            for is_member, plan in plans[1:]:
                result = choose(is_member(state), plan(inputs, state), result)
            return result

        return run

    def _by_state(self, values: Sequence[Any]) -> Callable[[Any], Any]:
        if len({repr(value) for value in values}) == 1:
            return lambda _: values[0]
        return Lookup(np.array(values), [len(values)], outside="clamp", backend=self._device)

    def _step(self, nodes: Sequence[Node], first: Split) -> Plan:
        members = [x for x in nodes if isinstance(x, Split) and _split_key(x) == _split_key(first)]
        bins: Any = first.bins
        is_merged = isinstance(bins, list) and not first.wraps
        if is_merged:
            bins = np.unique(np.concatenate([member.bins for member in members]))
        width = len(bins) + 1 if is_merged else len(first.children)
        if len(nodes) * width > MOST_ENTRIES:
            raise lack(f"a correction whose table would have over {MOST_ENTRIES} entries")

        reached: dict[Any, tuple[int, Node]] = {}

        def number_of(node: Node) -> int:
            key = node.hex() if isinstance(node, float) else node
            return -1 if node is None else reached.setdefault(key, (len(reached), node))[0]

        table = np.empty((len(nodes), width), np.int64)
        moving = set(members)
        for row, node in zip(table, nodes, strict=True):
            if not isinstance(node, Split) or node not in moving:
                row[:] = number_of(node)
                continue
            children = np.array(list(map(number_of, node.children)))
            own = np.append(0, np.searchsorted(node.bins, bins, "right")) if is_merged else ...
            row[:] = children[own]

        following = [node for _, node in reached.values()] or [0.0]
        is_last = all(isinstance(node, float) for node in following)
        entries = np.array(following)[table] if is_last else table
        is_single = len(nodes) == 1
        lookup = Lookup(
            np.ma.masked_array(entries, table < 0) if (table < 0).any() else entries,
            [len(nodes), bins],
            outside=["clamp", "wrap" if first.wraps else "flow"],
            names=["", first.input],
            backend=self._device,
        )
        rest: Plan = (lambda _, value: value) if is_last else self.plan(following)
        return lambda inputs, state: rest(
            inputs, lookup(0 if is_single else state, inputs[first.input])
        )

    def _leaves(self, nodes: Sequence[Node], chosen: set[int]) -> Plan:
        """The values at the chosen nodes, which are of one kind. Other items get any value."""
        first = nodes[min(chosen)]
        alike: list[Any] = [node if i in chosen else first for i, node in enumerate(nodes)]
        if isinstance(first, Transform):
            rules = [node.rule if i in chosen else 0.0 for i, node in enumerate(alike)]
            contents = [node.content if i in chosen else 0.0 for i, node in enumerate(alike)]
            return self._transform(first.input, self.plan(rules), self.plan(contents))
        if first is None:
            raise lack("a correction that is an error for all values of some category")
        if not isinstance(first, Formula):
            constants = self._by_state(alike)
            return lambda _, state: constants(state)
        formula = compile_formula(first.expression, len(first.variables), len(first.parameters))
        rows = [list(map(float, node.parameters)) for node in alike]
        parameters = [self._by_state(column) for column in zip(*rows, strict=True)]
        return lambda inputs, state: formula(
            [inputs[name] for name in first.variables], [find(state) for find in parameters]
        )

    def _transform(self, name: str, rule: Plan, content: Plan) -> Plan:
        def run(inputs: Inputs, state: Any) -> Any:
            value = rule(inputs, state)
            if name in self._integers:  # C++ rounds halves away from zero.
                whole = np.trunc(value)
                value = whole + choose(abs(value - whole) >= 0.5, np.sign(value), 0.0)
            return content({**inputs, name: value}, state)

        return run


def _split_key(node: Split) -> tuple[Any, ...]:
    """The same for the nodes that one lookup can take."""
    if isinstance(node.bins, list) and not node.wraps:
        return (node.input,)
    return (node.input, node.wraps, node.bins)


def _leaf_key(node: Node) -> Any:
    if isinstance(node, Formula):
        return (node.expression, node.variables, len(node.parameters))
    return node.input if isinstance(node, Transform) else type(node)
