"""A cluster's messages over mpi4py."""

import array
from collections.abc import Callable
from typing import Any

from . import errors


class MpiTransport:
    """The counterpart of C++'s `serrate::MpiTransport`, on a duplicate of the communicator."""

    def __init__(self, comm: Any) -> None:
        from mpi4py import MPI

        comm = MPI.COMM_WORLD if comm is None else comm
        if not isinstance(comm, MPI.Intracomm):
            raise errors.TypeError(f"a {type(comm).__name__} is no intracommunicator of mpi4py's")
        if MPI.Query_thread() != MPI.THREAD_MULTIPLE:
            raise errors.ValueError(
                "a cluster needs MPI with several threads; leave mpi4py.rc.thread_level as it is"
            )
        self._mpi = MPI
        self._comm = comm.Dup()
        node = self._comm.Split_type(MPI.COMM_TYPE_SHARED)
        #: The rank, the size and the rank on this node.
        self.place: tuple[int, int, int] = (comm.Get_rank(), comm.Get_size(), node.Get_rank())
        node.Free()

    def __del__(self) -> None:
        if hasattr(self, "_comm") and not self._mpi.Is_finalized():
            self._comm.Free()

    def send(self, value: int, destination: int, tag: int) -> Callable[[], bool]:
        """Starts sending, and gives a test of whether that has ended."""
        buffer = array.array("q", [value])
        return _test(self._comm.Isend([buffer, self._mpi.INT64_T], destination, tag), buffer)

    def try_receive(self, tag: int) -> tuple[int, int] | None:
        """The source and the value of a message that has arrived."""
        status = self._mpi.Status()
        message = self._comm.Improbe(self._mpi.ANY_SOURCE, tag, status)
        if not message:
            return None
        buffer = array.array("q", [0])
        message.Recv([buffer, self._mpi.INT64_T])
        return status.Get_source(), buffer[0]

    def all_gather(self, mine: bytes, all: memoryview, sizes: list[int]) -> Callable[[], bool]:
        """Starts filling `all` with every rank's bytes."""
        # Iallgatherv needs its counts until it ends, and mpi4py frees them when it returns.
        width = max(sizes)
        padded, received = mine.ljust(width, b"\0"), bytearray(width * len(sizes))
        byte = self._mpi.BYTE
        has_arrived = _test(self._comm.Iallgather([padded, byte], [received, byte]), padded)

        def has_ended() -> bool:
            if not has_arrived():
                return False
            parts = memoryview(received)
            all[:] = b"".join(parts[rank * width :][:size] for rank, size in enumerate(sizes))
            return True

        return has_ended


def _test(request: Any, *buffers: Any) -> Callable[[], bool]:
    """The test keeps the request's buffers alive."""
    return lambda held=buffers: bool(request.Test())  # type: ignore[misc]
