"""correctionlib's formulas as ufuncs. correctionlib itself parses them."""

import functools
import importlib
import json
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

import serrate

from .._array import Lazy
from .._fallbacks import lack

evaluator: Any = importlib.import_module("correctionlib._core")

#: Takes a value for each of the formula's variables, and one for each of its parameters.
Formula: TypeAlias = Callable[[Sequence[Any], Sequence[Any]], Any]


def choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    """``where``, for plain numbers too."""
    if isinstance(condition, Lazy):
        return serrate.where(condition, if_true, if_false)
    return if_true if condition else if_false


def _as_real(test: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: choose(test(a, b), 1.0, 0.0)


def _power(base: Any, exponent: Any) -> Any:
    is_square = not isinstance(exponent, Lazy) and exponent == 2
    return base * base if is_square else np.float_power(base, exponent)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name.upper(): getattr(np, name) for name in ("negative", "log", "log10", "exp", "sqrt")},
    **{name.upper(): getattr(np, name) for name in ("cos", "sin", "tan", "cosh", "sinh", "tanh")},
    **{f"A{x.upper()}": getattr(np, f"arc{x}") for x in ("cos", "sin", "tan", "tan2")},
    **{f"A{x.upper()}": getattr(np, f"arc{x}") for x in ("cosh", "sinh", "tanh")},
    "ABS": np.absolute,
    "PLUS": np.add,
    "MINUS": np.subtract,
    "TIMES": np.multiply,
    "DIV": np.divide,
    "POW": _power,
    # As in C++, these give their first argument if either is NaN.
    "MAX": lambda a, b: choose(np.less(a, b), b, a),
    "MIN": lambda a, b: choose(np.less(b, a), b, a),
    "LOGICALOR": _as_real(np.logical_or),
    "LOGICALAND": _as_real(np.logical_and),
    "EQUAL": _as_real(np.equal),
    "NOTEQUAL": _as_real(np.not_equal),
    "GREATER": _as_real(np.greater),
    "LESS": _as_real(np.less),
    "GREATEREQ": _as_real(np.greater_equal),
    "LESSEQ": _as_real(np.less_equal),
}


def _parse(expression: str, variables: int, parameters: Sequence[float]) -> Any:
    names = [f"v{number}" for number in range(variables)]
    inputs = [
        evaluator.Variable.from_string(json.dumps({"name": x, "type": "real"})) for x in names
    ]
    node = {"expression": expression, "parser": "TFormula", "variables": names}
    text = json.dumps({**node, "parameters": list(parameters)})
    return evaluator.Formula.from_string(text, inputs).ast


@functools.lru_cache(maxsize=1024)
def compile_formula(expression: str, variables: int, parameters: int) -> Formula:
    """The parser writes parameters into its tree, so two trees show which numbers they are."""
    numbers = [float(number) for number in range(parameters)]
    first = _parse(expression, variables, numbers)
    return _compile(first, _parse(expression, variables, [-1.0] * parameters))


def _compile(node: Any, twin: Any) -> Formula:
    kind, data = node.nodetype.name, node.data
    if kind == "VARIABLE":
        return lambda variables, _: variables[data]
    if kind == "LITERAL":
        if data == twin.data:
            return lambda *_: data
        return lambda _, parameters: parameters[int(data)]
    if data.name not in _OPERATIONS:
        raise lack(f"the function {data.name.lower()} in a formula")
    operation = _OPERATIONS[data.name]
    children = list(map(_compile, node.children, twin.children))
    return lambda *given: operation(*(child(*given) for child in children))


def read_real(text: str) -> float:
    """The number that correctionlib makes of JSON's text, which for many digits is not the nearest.

    A value on a bin's edge must fall on the same side of it.
    """
    node = '{"expression":"[0]","parser":"TFormula","variables":[],"parameters":[%s]}'
    return float(evaluator.Formula.from_string(node % text, []).ast.data)
