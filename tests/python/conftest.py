import os

import pytest

import serrate

#: Every test has the graph verified, under the passes that the environment asks for.
PASSES = ",".join(filter(None, ["verify", os.environ.get("SERRATE_PASSES")]))
serrate.set_passes(PASSES)


@pytest.fixture(params=serrate.devices())
def device(request):
    """Runs the test once for each device present, by its name."""
    return request.param


@pytest.fixture
def passes():
    """A function that sets the planner's passes until the test ends."""
    yield lambda setting="": serrate.set_passes(",".join(filter(None, ["verify", setting])))
    serrate.set_passes(PASSES)
