"""Seeded random layouts and chains of operations, against Awkward Array and unfused runs."""

import itertools

import numpy as np
import pytest

import serrate

awkward = pytest.importorskip("awkward")
contents, Index = awkward.contents, awkward.index.Index

TILE_EDGES = (512, 1024, 1920, 2048)
SEEDS = range(40)


def random_length(rng):
    return int(
        rng.choice(TILE_EDGES) + rng.integers(-1, 2) if rng.random() < 0.7 else rng.integers(1, 9)
    )


def random_index(rng, values, dtypes=("int32", "uint32", "int64")):
    return Index(np.asarray(values, dtype=rng.choice(dtypes)))


def random_numbers(rng, length):
    # Small whole numbers keep sums exact, in whichever order they are added.
    dtype = rng.choice(["int16", "int32", "int64", "float32", "float64"])
    return contents.NumpyArray(rng.integers(-9, 10, length).astype(dtype))


def random_lists(rng, length, make_content):
    """Mostly short lists and perhaps one long one, in either encoding, with unreachable items."""
    counts = rng.poisson(rng.choice([0.5, 2]), length)
    if length and rng.random() < 0.3:
        counts[rng.integers(length)] = random_length(rng)
    offsets = np.cumsum([rng.integers(3), *counts])
    content = make_content(rng, int(offsets[-1]) + 2)
    if rng.random() < 0.5:
        return contents.ListOffsetArray(random_index(rng, offsets), content)
    order = rng.permutation(length)
    starts = random_index(rng, offsets[:-1][order])
    return contents.ListArray(starts, Index(offsets[1:][order].astype(starts.dtype)), content)


def perhaps_wrapped(rng, content):
    """`content`, or as many of its items through an index or one of the options."""
    length = content.length
    valid = rng.random(length) < 0.8
    order = rng.permutation(length)
    when, lsb = (bool(flag) for flag in rng.integers(2, size=2))
    match rng.integers(9):
        case 0:
            return contents.IndexedArray(random_index(rng, order), content)
        case 1:
            index = random_index(rng, np.where(valid, order, -1), ("int32", "int64"))
            return contents.IndexedOptionArray(index, content)
        case 2:
            return contents.ByteMaskedArray(Index((valid == when).astype("int8")), content, when)
        case 3:
            bits = np.packbits(valid == when, bitorder="little" if lsb else "big")
            return contents.BitMaskedArray(Index(bits), content, when, length, lsb)
    return content


def random_jagged(rng, length, depth):
    if depth == 0:
        return perhaps_wrapped(rng, random_numbers(rng, length))
    return perhaps_wrapped(
        rng, random_lists(rng, length, lambda rng, count: random_jagged(rng, count, depth - 1))
    )


def random_elements(rng, length):
    """Numbers of any type."""
    dtype = rng.choice(["", "M8[s]", "M8[D]", "m8[ms]", "complex64", "complex128", "float16"])
    if not dtype:
        return random_numbers(rng, length)
    values = rng.integers(-9, 10, length).astype(dtype)
    return contents.NumpyArray(values * (1 - 2j) if values.dtype.kind == "c" else values)


def random_union(rng, length, make_item):
    """Two or three alternatives that cannot be merged, with unreachable items."""
    sizes = rng.integers(1, length + 3, rng.integers(2, 4))
    tags = rng.integers(len(sizes), size=length)
    alternatives = [
        contents.RecordArray([make_item(rng, int(size))], [f"field{number}"])
        for number, size in enumerate(sizes)
    ]
    alternatives[0] = rng.choice([random_elements, random_words])(rng, int(sizes[0]))
    if rng.integers(2):
        alternatives[1] = random_lists(rng, int(sizes[1]), make_item)
    index = random_index(rng, rng.integers(sizes[tags]))
    return contents.UnionArray(Index(tags.astype("int8")), index, alternatives)


def random_words(rng, length):
    return awkward.to_layout(rng.choice(["", "e", "μ", "jet"], length + 1).tolist())[1:]


def random_layout(rng, length, depth):
    """Any type that serrate has."""
    match rng.integers(6) if depth else None:
        case 0:
            width = int(rng.integers(3))
            inner = random_layout(rng, length * width, depth - 1)
            layout = contents.RegularArray(inner, width, zeros_length=length)
        case 1:
            fields = [random_layout(rng, length + extra, depth - 1) for extra in range(2)]
            layout = contents.RecordArray(fields, ["a", "b"] if rng.integers(2) else None, length)
        case 2:
            layout = random_words(rng, length)
        case 3 | 4:
            layout = random_lists(rng, length, lambda rng, n: random_layout(rng, n, depth - 1))
        case 5:
            union = random_union(rng, length, lambda rng, n: random_layout(rng, n, depth - 1))
            index = Index(np.where(rng.random(length) < 0.8, np.arange(length), -1))
            return (
                contents.IndexedOptionArray.simplified(index, union) if rng.integers(2) else union
            )
        case _:
            layout = random_elements(rng, length)
    return perhaps_wrapped(rng, layout)


def pair_sums(ak, x):
    first, second = ak.unzip(ak.combinations(x[..., :4], 2, axis=-1))
    return first + second


def nearest_others(ak, x):
    first, second = ak.unzip(ak.cartesian([x[..., :3], x[..., -2:]], axis=-1, nested=True))
    return ak.min(abs(first - second), axis=-1)


#: Each takes lists of numbers and gives such lists, so they compose in any order.
STEPS = {
    "arithmetic": lambda ak, x: x * 2 - 3,
    "where": lambda ak, x: ak.where((y := ak.drop_none(x)) > 0, y, -1),
    "broadcast": lambda ak, x: x - ak.num(x, axis=-1),
    "filter": lambda ak, x: x[ak.fill_none(x % 3 != 0, False)],
    "filter rows": lambda ak, x: x[ak.fill_none(ak.num(x) != 1, True)],
    "mask": lambda ak, x: ak.mask(x, x != 2),
    "mask rows": lambda ak, x: ak.mask(x, ak.num(x) != 2),
    "reverse": lambda ak, x: x[::-1, ::-1],
    "tail": lambda ak, x: x[..., 1:],
    "every other": lambda ak, x: x[::2],
    "fill": lambda ak, x: ak.fill_none(x, 7),
    "drop": lambda ak, x: ak.drop_none(x),
    "pad": lambda ak, x: ak.pad_none(x, 2, axis=-1),
    "number": lambda ak, x: x + ak.local_index(x),
    "append rows": lambda ak, x: ak.concatenate([x, x[:5]]),
    "append items": lambda ak, x: ak.concatenate([x, -x, x[..., :1]], axis=-1),
    "fields": lambda ak, x: ak.with_field(ak.zip({"a": x}), x + 1, "b")[..., ::2].b,
    "leading": lambda ak, x: x + ak.firsts(x, axis=-1),
    "sum": lambda ak, x: x + ak.sum(x % 5, axis=-1),
    "sort": lambda ak, x: ak.sort(ak.drop_none(x), axis=-1),
    "pairs": pair_sums,
    "nearest": nearest_others,
}


def imported(array, device):
    return serrate.from_buffers(*awkward.to_buffers(array), backend=device)


def with_wide_offsets(array):
    """Some of Awkward Array's kernels lack a version for unsigned offsets."""

    def widen(layout, continuation, **_):
        return continuation().to_ListOffsetArray64(True) if layout.is_list else None

    return awkward.transform(widen, array)


def random_chain(seed):
    rng = np.random.default_rng(seed)
    array = awkward.Array(random_jagged(rng, random_length(rng), int(rng.integers(1, 3))))
    return array, rng.choice(list(STEPS), rng.integers(2, 6)).tolist()


def run(ak, array, names, after_each=lambda array: None):
    for name in names:
        array = STEPS[name](ak, array)
        after_each(array)
    return str(ak.type(array)), ak.to_list(array)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_layout_is_imported_selected_and_exported(device, seed):
    rng = np.random.default_rng(seed)
    expected = awkward.Array(random_layout(rng, random_length(rng), 3))
    rows = rng.integers(len(expected), size=random_length(rng))
    found = imported(expected, device)
    assert str(found.type) == str(expected.type)
    assert found.to_list() == (values := expected.to_list())
    assert [serrate.to_list(item) for item in found[-20:]] == values[-20:]
    exported = awkward.from_buffers(*serrate.to_buffers(serrate.concatenate([found[rows], found])))
    assert awkward.validity_error(exported) == ""
    assert exported.to_list() == [values[row] for row in rows] + values


@pytest.mark.parametrize("seed", SEEDS)
def test_a_chain_gives_what_awkward_gives(device, seed):
    array, names = random_chain(seed)
    expected = run(awkward, with_wide_offsets(array), names)
    assert run(serrate, imported(array, device), names) == expected, names


@pytest.mark.parametrize("seed", SEEDS)
def test_fusion_changes_no_result(device, seed):
    array, names = random_chain(1000 + seed)
    fused = run(serrate, imported(array, device), names)
    unfused = run(serrate, imported(array, device), names, lambda x: serrate.evaluate(x).wait())
    assert fused == unfused, names


#: These only move items, and so take lists of any type.
MOVES = {
    name: STEPS[name]
    for name in ["filter rows", "mask rows", "reverse", "every other", "append rows"]
} | {
    "tail": lambda ak, x: x[:, 1:],
    "filter": lambda ak, x: x[ak.local_index(x, axis=1) % 3 != 1],
    "pad": lambda ak, x: ak.pad_none(x, 2),
    "append items": lambda ak, x: ak.concatenate([x, x[:, :1]], axis=1),
    "pairs": lambda ak, x: ak.combinations(x[:, :4], 2)["1"],
    "append words": lambda ak, x: ak.concatenate([x, [[b"a", b"bc"]]]),
}


def moved_in_python(name, rows):
    def each(change, missing=None):
        return [missing if row is None else change(row) for row in rows]

    return {
        "filter rows": lambda: [row for row in rows if row is None or len(row) != 1],
        "mask rows": lambda: each(lambda row: None if len(row) == 2 else row),
        "reverse": lambda: each(lambda row: row[::-1])[::-1],
        "every other": lambda: rows[::2],
        "append rows": lambda: rows + rows[:5],
        "tail": lambda: each(lambda row: row[1:]),
        "filter": lambda: each(lambda row: [x for i, x in enumerate(row) if i % 3 != 1]),
        "pad": lambda: each(lambda row: row + [None] * (2 - len(row))),
        "append items": lambda: each(lambda row: row + row[:1], []),
        "pairs": lambda: each(lambda row: [b for _, b in itertools.combinations(row[:4], 2)]),
        "append words": lambda: [*rows, [b"a", b"bc"]],
    }[name]()


@pytest.mark.parametrize("seed", SEEDS)
def test_items_of_any_type_are_moved_as_python_moves_them(device, passes, seed):
    rng = np.random.default_rng(3000 + seed)
    passes(rng.choice(["", "block_rows=64"]))

    def items(rng, count):
        if rng.integers(2):
            return random_layout(rng, count, 1)
        return random_union(rng, count, lambda rng, n: random_layout(rng, n, 1))

    array = awkward.Array(random_lists(rng, random_length(rng), items))
    found, rows = imported(array, device), array.to_list()
    names = rng.choice(list(MOVES), 4).tolist()
    for name in names:
        found, rows = MOVES[name](serrate, found), moved_in_python(name, rows)
    assert found.to_list() == rows, names


SETTINGS = [
    *("-blocks,-cache", "-blocks,-batch", "-blocks,-keep", "-blocks,-fuse,-carry"),
    *("block_rows=3", "block_rows=200,-narrow", "block_rows=64,-keep", "block_rows=64,-cache"),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_pass_changes_a_bit(device, passes, seed):
    array, names = random_chain(2000 + seed)

    def results():
        # Sevenths round, so a sum in another order would show.
        x = serrate.values_astype(imported(array, device), np.float32) / 7
        steps = [x := STEPS[name](serrate, x) for name in names]
        sums = [serrate.sum(step, axis=-1) for step in steps]
        counts = serrate.histogram(x, 9, (-2, 2), serrate.values_astype(x, np.float64) / 3)[0]
        serrate.evaluate(x, counts, *sums)
        return repr([result.to_list() for result in (x, counts, *sums)])

    passes("-blocks")
    expected = results()
    for setting in SETTINGS:
        passes(setting)
        assert results() == expected, (names, setting)
