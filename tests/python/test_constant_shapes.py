"""Arrays whose lengths or values are known without the data, which the graph simplifies away."""

import itertools

import awkward
import pytest

import serrate

MAKERS = [
    *(f"x[:, {part}]" for part in (":0", "0:0:2", "0:0:-1", "1:1", "3:1", ":1", "0::-1")),
    "x[..., :0][::-1]",
    "x[x > 99]",
    "x[ak.zeros_like(x, dtype=bool)]",
    "x[ak.ones_like(x, dtype=bool)]",
    "ak.zeros_like(x)",
    "ak.ones_like(x)[:, :0]",
    "ak.mask(x, ak.zeros_like(n, dtype=bool))",
    "ak.mask(x, ak.ones_like(n, dtype=bool))",
    "ak.from_regular(ak.pad_none(x, 1, clip=True))",
    "ak.unflatten(n, ak.ones_like(n))",
    "ak.unflatten(n[:0], ak.zeros_like(n))",
    "ak.singletons(n)",
    "x[ak.zeros_like(n)]",
    "ak.where(ak.zeros_like(n), x, x[:, :0])",
    "ak.combinations(x, 5)['0']",
]
USES = [
    "ak.concatenate([y, x], axis=1)",
    "ak.concatenate([x, y, y], axis=1)",
    "ak.concatenate([x, y, x])",
    "ak.cartesian([x, y])",
    "ak.combinations(y, 2)",
    "ak.sum(y, axis=1)",
    "ak.argmin(y, axis=1)",
    "ak.count(y, axis=0)",
    "ak.pad_none(y, 2)",
    "ak.firsts(y)",
    "ak.num(y)",
    "ak.flatten(y)",
    "ak.from_buffers(*ak.to_buffers(y))",
    "y * n",
    "y[::-1, 1:]",
]


@pytest.mark.parametrize(("maker", "use"), [*itertools.product(MAKERS, USES)])
def test_the_result_is_awkwards(device, maker, use):
    def run(ak, backend):
        x = ak.Array([[1.0, 2.0], [], [3.0], [6.0, 4.0, 5.0]], backend=backend)
        names = {"ak": ak, "x": x, "n": ak.num(x)}
        y = eval(maker, names)
        if ak is awkward:  # Its pad_none goes wrong on a masked layout.
            y = ak.enforce_type(ak.Array(y.to_list()), y.type.content)
        return ak.to_list(eval(use, names | {"y": y}))

    assert run(serrate, device) == run(awkward, "cpu")
