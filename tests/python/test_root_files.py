"""Which version of a ROOT file is read, and which of its branches."""

import os
import shutil

import awkward
import numpy as np
import pytest

import serrate

uproot = pytest.importorskip("uproot")


@pytest.fixture(params=["mktree", "mkrntuple"])
def write(request):
    def write(path, **branches):
        with uproot.recreate(path, compression=None) as file:
            getattr(file, request.param)("Events", branches)
        return path

    return write


@pytest.mark.parametrize("rows", [100, 300])
@pytest.mark.parametrize("victim", [0, 1])
@pytest.mark.parametrize("change", [os.replace, shutil.copy2, lambda _, old: os.remove(old)])
def test_a_file_that_changes_while_it_is_read_is_an_error(write, tmp_path, rows, victim, change):
    files = [write(tmp_path / f"{name}.root", x=np.zeros(100)) for name in "ab"]
    new = write(tmp_path / "c.root", x=np.ones(rows))
    os.utime(new, (1, 1))
    chunks = serrate.iterate(files, step_size=50)
    assert awkward.sum(next(chunks).x) == 0
    change(new, files[victim])
    with pytest.raises(serrate.errors.FileError, match="changed or replaced") as caught:
        [awkward.sum(chunk.x) for chunk in chunks]
    assert caught.value.file == str(files[victim])


def test_a_file_behind_a_url_is_checked_when_it_is_opened_again(write, tmp_path):
    path = write(tmp_path / "a.root", x=np.zeros(10))
    chunks = serrate.iterate(path.as_uri())
    write(path, x=np.ones(30))
    with pytest.raises(serrate.errors.FileError, match="changed or replaced"):
        next(chunks)


def test_a_column_is_a_name_before_it_is_a_pattern(write, tmp_path):
    columns = {"pt [GeV]": np.array([1]), "pt G": np.array([2]), "x": np.array([3])}
    path = write(tmp_path / "a.root", **columns)

    def read(*names):
        return next(serrate.iterate(path, columns=names)).to_list()

    assert read("pt [GeV]") == [{"pt [GeV]": 1}]
    assert read("pt [FG]", "x") == [{"pt G": 2, "x": 3}]
    for unknown in ("typo", "y*"):
        with pytest.raises(serrate.errors.FieldNotFoundError, match=f"no column '{unknown[0]}"):
            read("x", unknown)
