import pytest

import serrate


@pytest.fixture(params=serrate.devices())
def device(request):
    """Runs the test once for each device present, by its name."""
    return request.param
