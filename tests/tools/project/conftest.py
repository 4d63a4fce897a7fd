import pytest

from tests.kit.projects import Hands


@pytest.fixture
def use(model):
    return Hands(model)
