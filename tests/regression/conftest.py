import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="package")
def one_blas_thread():
    """The problems here are small, so more threads only wait for each other."""
    with threadpool_limits(1):
        yield
