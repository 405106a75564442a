import os

import pytest
from models import workshop

import halcone

os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    try:
        halcone.solve(workshop(), device=request.param)
    except halcone.DeviceError as error:
        pytest.skip(str(error))
    return request.param
