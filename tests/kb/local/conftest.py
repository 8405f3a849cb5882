import socket
import threading
from contextlib import suppress

import pytest


class SilentServer:
    """Takes connections and never answers: a download that does not end."""

    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.connections = []
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                self.connections.append(self.listener.accept()[0])

    def as_the_network(self):
        """Settings that send every download here."""
        proxies = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
        sources = ("TVMKB_CONDA_CHANNEL", "HF_ENDPOINT", "PIP_INDEX_URL")
        return dict.fromkeys((*proxies, *sources), self.url)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        for each in (self.listener, *self.connections):
            each.close()


@pytest.fixture
def silence():
    server = SilentServer()
    yield server
    server.close()
