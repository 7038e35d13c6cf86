import numpy as np
import pytest


@pytest.fixture
def chance():
    return np.random.default_rng(16)
