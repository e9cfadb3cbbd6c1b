import pytest

from support.samples import sample


@pytest.fixture(scope="module", params=["simulated", "real"])
def games(request):
    return sample(request)
