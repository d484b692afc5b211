import pytest

from audit.tasks import index_text


@pytest.fixture(autouse=True)
def many_writes(settings):
    settings.WRITES_PER_MINUTE = 1000


@pytest.fixture(params=["before indexing", "after indexing"])
def settle(request):
    """A search must give the same answer whether or not the worker has been."""
    return index_text if request.param == "after indexing" else lambda: None
