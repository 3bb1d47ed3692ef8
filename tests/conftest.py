from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared() -> Path:
    """The outside reference data, which lies beside the checkout because it may not be redistributed."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not at ../shared/data")
    return folder
