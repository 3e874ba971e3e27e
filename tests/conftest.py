import pytest
from cause_kernel import ForkServer
from live_server import Server


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"))
    yield server
    server.stop()


@pytest.fixture
def server(shared_server):
    yield shared_server
    for kernel in shared_server.call("GET", "api/kernels").json():
        shared_server.call("DELETE", f"api/kernels/{kernel['id']}")


@pytest.fixture
def start_server(tmp_path):
    """For a test that needs a server with options of its own."""
    servers = []

    def start(*options, **keywords):
        folder = tmp_path / f"server{len(servers)}"
        folder.mkdir()
        servers.append(Server(folder, *options, **keywords))
        return servers[-1]

    yield start
    for server in reversed(servers):
        server.stop()


@pytest.fixture(scope="session")
def fork_server():
    with ForkServer() as server:
        yield server


@pytest.fixture
def forked(fork_server, tmp_path):
    """A kernel on the simulated GPU, with the slow libraries already imported."""
    with fork_server.kernel(tmp_path) as kernel:
        yield kernel
