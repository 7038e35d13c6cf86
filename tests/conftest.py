import os
from pathlib import Path

import pytest
from hypothesis import settings

import verify

settings.register_profile("seeded", deadline=None, derandomize=True, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    if not os.environ.get("VERIFY_SLOW_TESTS"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow; set VERIFY_SLOW_TESTS=1"))


@pytest.fixture(scope="session")
def library_certificate(tmp_path_factory):
    result = verify.prove(jobs=2, timeout=120, out=tmp_path_factory.mktemp("library"), report=False)
    assert result, result.summary
    return result.certificate


@pytest.fixture
def shared():
    """The folder of real data and reference answers beside the checkout."""
    folder = Path(__file__).parent.parent.parent / "shared"
    if not folder.is_dir() and not os.environ.get("VERIFY_REQUIRE_SHARED"):
        pytest.skip("no ../shared folder")
    return folder
