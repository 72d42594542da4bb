"""Calls the hand-written kernels of `handwritten/` on serrate's events."""

import ctypes
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import serrate as ak

QUERIES = ("q5", "q6", "q7", "dimuon")
FIELDS = ("pt", "eta", "phi", "mass", "btag", "charge")


class Handwritten:
    """One device's library, with the events where its kernels can read them."""

    def __init__(self, library: Path, events: Any) -> None:
        self._library = ctypes.CDLL(str(library))
        self._library.handwritten_share.restype = ctypes.c_int64
        self._library.handwritten_run.restype = ctypes.c_int64
        self._columns: list[NDArray[Any]] = []
        # The words of the C++ struct `Events`.
        words = [len(events), self._share(ak.to_numpy(events.MET.pt))]
        for particles in (events.Muon, events.Electron, events.Jet):
            words.append(self._share(np.append(0, np.cumsum(ak.to_numpy(ak.num(particles))))))
            for name in FIELDS:
                has_field = name in particles.fields
                words.append(has_field and self._share(ak.to_numpy(ak.flatten(particles[name]))))
        self._events = (ctypes.c_int64 * len(words))(*words)

    def _share(self, column: NDArray[Any]) -> int:
        self._columns.append(column)
        address, size = ctypes.c_void_p(column.ctypes.data), ctypes.c_int64(column.nbytes)
        return int(self._library.handwritten_share(address, size))

    def run(self, query: str) -> list[NDArray[np.float32]]:
        """The query's results in host memory, which the next run overwrites."""
        columns = (ctypes.POINTER(ctypes.c_float) * 2)()
        count = self._library.handwritten_run(query.encode(), self._events, columns)
        return [np.ctypeslib.as_array(column, (count,)) for column in columns if column]
