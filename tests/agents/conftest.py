from uuid import uuid4

import pytest

from tests.agents.making import Author


@pytest.fixture
def ann(site):
    return Author(site, uuid4().hex)


@pytest.fixture
def bob(site):
    return Author(site, uuid4().hex)
