"""serrate leaves alone the settings of a CUDA GPU that every library in the process shares."""

import pytest
from processes import BUILD, run, run_script

import serrate as ak

pytestmark = pytest.mark.skipif("cuda:0" not in ak.devices(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("preference", [0, 2], ids=["no_preference", "prefer_l1"])
def test_the_settings_of_the_device_are_the_users(device, preference):
    if device != "cuda:0" and (device != "hip:0" or "through HIP" not in info_of_devices()):
        pytest.skip("is not the first NVIDIA GPU")
    run_script(
        f"""
        import ctypes
        driver = ctypes.CDLL("libcuda.so.1")

        def ask(call, before=(), after=()):
            answer = ctypes.c_uint64()
            assert getattr(driver, call)(*before, ctypes.byref(answer), *after) == 0, call
            return answer.value

        def settings():
            pool = ctypes.c_void_p(ask("cuDeviceGetMemPool", after=[0]))
            return {{
                "context": ask("cuCtxGetCurrent"),
                "cache": ask("cuCtxGetCacheConfig"),
                "flags": ask("cuCtxGetFlags"),
                "printf buffer": ask("cuCtxGetLimit", after=[1]),
                "heap": ask("cuCtxGetLimit", after=[2]),
                "pool": pool.value,
                "pool's threshold": ask("cuMemPoolGetAttribute", before=[pool, 4]),
            }}

        assert driver.cuInit(0) == 0
        context = ctypes.c_void_p(ask("cuDevicePrimaryCtxRetain", after=[0]))
        assert driver.cuCtxSetCurrent(context) == 0
        assert driver.cuCtxSetCacheConfig({preference}) == 0
        before = settings()
        assert before["cache"] == {preference}

        def analyse():
            lists = ak.to_backend(ak.Array([[3, 1], [], [2]]), device)
            assert ak.sort(lists * 2).to_list() == [[2, 6], [], [4]]
            assert settings() == before, (settings(), before)

        analyse()
        with ak.Stream(device):  # Kokkos makes an instance for each stream.
            analyse()
        """,
        device,
    )


def info_of_devices():
    return run(BUILD / "bin/serrate-info").stdout
