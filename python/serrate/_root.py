"""ROOT's TTrees and RNTuples, which uproot reads, as chunks whose branches are read when used."""

from __future__ import annotations

import glob
import operator
import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from . import _core, errors
from ._accelerate import accelerate
from ._accelerate.versions import require_release
from ._file_version import FileVersion, changed
from ._paths import Columns, Paths, column_list, encode_paths

_CLASSES = ("TTree", "ROOT::RNTuple")
_STEP_SIZE = 500_000
#: The names that coffea's own executors give the members of a `Piece`, in the events' metadata.
_COFFEA_KEYS = ("filename", "treename", "entrystart", "entrystop")


class Piece(NamedTuple):
    """The entries of a tree from `start` up to `stop`."""

    file: str
    tree: str
    start: int
    stop: int


def repeatable(files: Any) -> Any:
    """The files as something that can be gone through twice."""
    return list(files) if isinstance(files, Iterator) and not hasattr(files, "read") else files


def are_root_files(files: Any, options: Mapping[str, Any]) -> bool:
    """Whether the arguments of `iterate` name ROOT files."""
    if isinstance(files, Mapping) or {"tree", "schema"} & options.keys():
        return True
    return any(path.endswith(b".root") or b".root:" in path for path in encode_paths(files))


def _trees_named(files: Paths | Mapping[Any, str], tree: str | None) -> Iterator[tuple[str, Any]]:
    """Each file, with the name of its tree if that is given."""
    names = list(files.values()) if isinstance(files, Mapping) else None
    for number, encoded in enumerate(encode_paths(files)):
        path, inner = os.fsdecode(encoded), names[number] if names else tree
        if ".root:" in path:
            stem, _, inner = path.rpartition(".root:")
            path = f"{stem}.root"
        if "://" in path or os.path.isfile(path):
            yield path, inner
            continue
        pattern = os.path.join(glob.escape(path), "*.root") if os.path.isdir(path) else path
        if not (found := sorted(glob.glob(pattern, recursive=True))):
            raise errors.FileNotFoundError(f"there is no file {pattern!r}")
        yield from ((match, inner) for match in found)


def _only_tree(directory: Any, path: str) -> str:
    kinds = directory.classnames(cycle=False)
    trees = [name for name, kind in kinds.items() if kind in _CLASSES]
    if "Events" in trees:
        return "Events"
    if len(trees) != 1:
        raise errors.ValueError(f"{path} has the trees {trees}; choose one with tree=")
    return str(trees[0])


def _filter_for(tree: Any, columns: list[str] | None, path: str) -> dict[str, list[str]]:
    """uproot's arguments for these columns. Only a name that no branch has is a pattern."""
    if columns is None:
        return {}
    if not columns:
        raise errors.FieldNotFoundError(f"no columns of {path} are chosen")
    patterns = []
    for name in columns:
        matching = (x for x in (glob.escape(name), name) if tree.keys(filter_name=x))
        if (pattern := next(matching, None)) is None:
            raise errors.FieldNotFoundError(f"{path} has no column {name!r}")
        patterns.append(pattern)
    return {"filter_name": patterns}


class _File:
    """The version of a file that was first opened.

    A local file is checked at each read, and a remote one whenever it is opened.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._local = None if "://" in path else FileVersion(path)
        self._header: tuple[Any, ...] | None = None

    def open(self) -> Any:
        """Its top directory."""
        import uproot

        if self._local is not None:
            return uproot.open(self._local, array_cache=None, use_threads=False)
        directory = uproot.open({self._path: None}, array_cache=None)
        header = (directory.file.uuid, directory.file.fEND)
        self._header = self._header or header
        if header != self._header:
            raise changed(self._path)
        return directory


class RootFiles:
    """Opens each file, so that a missing one or an unknown tree is refused before any work.

    The arguments are those of `iterate`.

    Attributes:
        pieces: The chunks, in order.
    """

    def __init__(
        self,
        files: Paths | Mapping[Any, str],
        *,
        tree: str | None = None,
        schema: Any = None,
        metadata: Mapping[str, Any] | None = None,
        columns: Columns = None,
        backend: str | None = None,
        step_size: int | None = None,
        readers: int | None = None,
        progress: bool | None = None,
    ) -> None:
        require_release("uproot")
        if readers is not None or progress:
            raise errors.NotImplementedError("ROOT files are read with no readers or progress bar")
        step = _STEP_SIZE if step_size is None else operator.index(step_size)
        if step < 1:
            raise errors.ValueError(f"step_size must be positive, not {step}")
        self._schema, self._metadata = schema, dict(metadata or {})
        chosen = column_list(columns)
        self._files: dict[str, _File] = {}
        self._filters: dict[tuple[str, str], dict[str, list[str]]] = {}
        self._device = _core.device_name(backend or "cpu")
        self._open: tuple[str, Any] = ("", None)
        self.pieces: list[Piece] = []
        starts = []
        for path, name in _trees_named(files, tree):
            with self._files.setdefault(path, _File(path)).open() as directory:
                name = name or _only_tree(directory, path)
                if name not in directory or directory.classname_of(name) not in _CLASSES:
                    raise errors.ValueError(f"{path} has no TTree or RNTuple {name!r}")
                self._filters[path, name] = _filter_for(directory[name], chosen, path)
                rows = int(directory[name].num_entries)
            starts.append(Piece(path, name, 0, 0))
            self.pieces += [Piece(path, name, x, min(x + step, rows)) for x in range(0, rows, step)]
        if not starts:
            raise errors.ValueError("there must be at least one file")
        self._no_rows = starts[0]

    def chunk(self, number: int | None) -> Any:
        """One of the pieces as an accelerated array, or with None one that has no rows."""
        piece = self._no_rows if number is None else self.pieces[number]
        if self._open[0] != piece.file:
            self._open = (piece.file, self._files[piece.file].open())
        columns = self._filters[piece.file, piece.tree]
        directory, rows = self._open[1], {"entry_start": piece.start, "entry_stop": piece.stop}
        if self._schema is None:
            events = directory[piece.tree].arrays(virtual=True, **rows, **columns)
        else:
            from coffea.nanoevents import NanoEventsFactory

            place = dict(zip(_COFFEA_KEYS, piece, strict=True))
            events = NanoEventsFactory.from_root(
                directory,
                treepath=piece.tree,
                mode="virtual",
                schemaclass=self._schema,
                metadata=place | self._metadata,
                iteritems_options=columns,
                **rows,
            ).events()
        return accelerate(events, self._device)
