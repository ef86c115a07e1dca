from contextlib import ExitStack, closing

import pytest

from tests.loopback_server import LoopbackServer
from tunewell.application.workspace import Workspace


@pytest.fixture
def start_server():
    """A function that starts a `LoopbackServer` for the duration of the test."""
    with ExitStack() as stack:
        yield lambda respond: stack.enter_context(closing(LoopbackServer(respond)))


@pytest.fixture
def model_manager():
    """A model manager without fake models, whose models directory is empty."""
    with Workspace() as workspace:
        yield workspace.model_manager
