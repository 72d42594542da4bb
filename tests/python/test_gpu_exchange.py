"""Exchange with the libraries on a CUDA GPU: the same addresses, and the right order."""

from concurrent.futures import ThreadPoolExecutor

import awkward
import numpy as np
import pytest
from samples import ARRAYS, make_events, same

import serrate as ak

pytestmark = pytest.mark.skipif("cuda:0" not in ak.devices(), reason="needs a CUDA GPU")

SIZE = 2**22
#: Long enough for any work that does not wait for it to overtake it.
DELAY_CYCLES = 500_000_000


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        if not self.torch.cuda.is_available():
            pytest.skip("this PyTorch has no CUDA")
        self.take = ak.to_torch

    def zeros(self):
        return self.torch.zeros(SIZE, dtype=self.torch.int64, device="cuda")

    def stream(self, is_default):
        cuda = self.torch.cuda
        return cuda.stream(cuda.default_stream() if is_default else cuda.Stream())

    def delay(self):
        self.torch.cuda._sleep(DELAY_CYCLES)

    def is_busy(self):
        return not self.torch.cuda.current_stream().query()

    @staticmethod
    def address(tensor):
        return tensor.data_ptr()


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.take = ak.to_cupy
        source = f"""extern "C" __global__ void delay() {{
            for (long long start = clock64(); clock64() - start < {DELAY_CYCLES};) {{}} }}"""
        self._delay = self.cupy.RawKernel(source, "delay")

    def zeros(self):
        return self.cupy.zeros(SIZE, "int64")

    def stream(self, is_default):
        return self.cupy.cuda.Stream(null=is_default, non_blocking=not is_default)

    def delay(self):
        self._delay((1,), (1,), ())

    def is_busy(self):
        return not self.cupy.cuda.get_current_stream().done

    @staticmethod
    def address(tensor):
        return tensor.data.ptr


@pytest.fixture(params=[Torch, CuPy])
def library(request):
    return request.param()


def test_both_sides_use_one_address(library):
    theirs = library.zeros()
    theirs += 3
    ours = ak.from_dlpack(theirs)
    assert ours.device == "cuda:0"
    assert library.address(library.take(ours)) == library.address(theirs)
    doubled = ours * 2
    tensor = library.take(doubled)
    assert library.address(library.take(doubled)) == library.address(tensor)
    assert int(tensor.sum()) == 6 * SIZE
    assert ak.from_dlpack(tensor.reshape(-1, 4)[:2, 1::2]).to_list() == [[6, 6], [6, 6]]


@pytest.mark.parametrize("is_default", [True, False])
def test_serrate_follows_the_producer_without_waiting_for_it(library, is_default):
    with library.stream(is_default):
        theirs = library.zeros()
        # The first round loads the kernels, which waits for the device.
        for expected in (1, 2):
            library.delay()
            theirs += 1
            total = ak.sum(ak.from_dlpack(theirs))
            ak.evaluate(total)
            assert expected == 1 or library.is_busy()
            assert total.get() == expected * SIZE


@pytest.mark.parametrize("is_default", [True, False])
def test_the_consumer_follows_serrate(library, is_default):
    for expected in (1, 2):
        theirs = library.zeros()
        library.delay()
        theirs += expected
        slow = ak.from_dlpack(theirs) + 10
        with library.stream(is_default):
            assert int(library.take(slow).sum()) == (expected + 10) * SIZE


@pytest.mark.parametrize("reclaims", [False, True])
def test_memory_is_not_reused_under_the_consumers_kernels(library, reclaims):
    ones = ak.to_backend(np.ones(SIZE, "int64"), "cuda")
    with library.stream(is_default=False):
        for _ in range(2):
            tensor = library.take(ones * 5)
            library.delay()
            total = tensor.sum()
            del tensor
            if reclaims:
                ak.synchronize()
                assert not library.is_busy()
            others = [ones * factor for factor in range(6, 10)]
            ak.evaluate(*others).wait()
            assert int(total) == 5 * SIZE


def test_lent_memory_comes_back(library):
    ak.synchronize()
    before = ak.stats()["bytes_in_use"]
    library.take(ak.to_backend(np.ones(SIZE), "cuda"))
    ak.synchronize()
    ak.synchronize()  # The worker may have had the last hold on it during the first.
    assert ak.stats()["bytes_in_use"] <= before


def drop(ones, tensors):
    tensors.clear()


def compute(ones, tensors):
    # Larger than any block that the pool has, so that it allocates.
    assert ak.sum(ak.sort(ak.concatenate([ones] * 3))).get() == 3 * SIZE


def export_much(ones, tensors):
    for factor in range(24):
        (ones * factor).__dlpack__()


def reclaim(ones, tensors):
    tensors.clear()
    ak.synchronize()
    ak.trim_memory("cuda")


@pytest.mark.parametrize("action", [drop, compute, export_much, reclaim])
@pytest.mark.parametrize("is_on_capturing_thread", [True, False])
def test_a_capture_of_pytorch_s_stays_valid(action, is_on_capturing_thread):
    torch = Torch().torch
    ones = ak.to_backend(np.ones(SIZE, "int64"), "cuda")
    action(ones, [])  # Loads the kernels.
    ak.trim_memory("cuda")
    tensors = [ak.to_torch(ones * 2)]
    counter = torch.zeros(4, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with ThreadPoolExecutor(1) as other, torch.cuda.graph(graph):
        counter += 1
        if is_on_capturing_thread:
            action(ones, tensors)
        else:
            other.submit(action, ones, tensors).result()
        # Whatever the action has left to serrate's threads happens within the capture too.
        ak.evaluate(ones + 1).then(lambda: None).wait()
        counter += 2
    graph.replay()
    graph.replay()
    assert counter.tolist() == [6] * 4


def test_memory_is_not_reused_under_the_consumers_kernels_during_a_capture():
    library = Torch()
    torch = library.torch
    ones = ak.to_backend(np.ones(SIZE, "int64"), "cuda")
    counter = torch.zeros(4, device="cuda")
    graph = torch.cuda.CUDAGraph()
    for _ in range(2):
        graph.reset()
        tensor = library.take(ones * 5)
        with library.stream(is_default=False):
            library.delay()
            total = tensor.sum()
        del tensor
        # torch.cuda.graph would first wait for the device.
        with library.stream(is_default=False):
            graph.capture_begin()
            counter += 1
            ak.synchronize()
            ak.evaluate(*(ones * factor for factor in range(6, 10))).wait()
            graph.capture_end()
        torch.cuda.synchronize()
        assert int(total) == 5 * SIZE


def test_jax_shares_both_ways(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no GPU")
    theirs = jax.numpy.arange(1000, dtype="float32") * 2
    ours = ak.from_jax(theirs)
    assert (ours.device, ak.sum(ours).get()) == ("cuda:0", 999_000)
    assert ak.to_jax(ours).unsafe_buffer_pointer() == theirs.unsafe_buffer_pointer()
    assert float(ak.to_jax(ours + 1).sum()) == 1_000_000


@pytest.mark.parametrize("name", ARRAYS)
def test_awkward_arrays_stay_on_cuda(name):
    pytest.importorskip("cupy")
    array = ARRAYS[name]()
    theirs = ak.to_awkward(ak.to_backend(array, "cuda"))
    assert awkward.backend(theirs) == "cuda"
    assert same(awkward.to_backend(theirs, "cpu"), array)
    assert same(ak.from_awkward(theirs), array)


def test_awkward_arrays_on_cuda_share_their_numbers():
    pytest.importorskip("cupy")
    events = make_events(100)
    theirs = awkward.to_backend(events.Muon.pt, "cuda")
    ours = ak.from_awkward(theirs)
    assert (ours.device, ours.to_list()) == ("cuda:0", events.Muon.pt.to_list())
    assert ak.to_awkward(ours).layout.content.data.data.ptr == theirs.layout.content.data.data.ptr
