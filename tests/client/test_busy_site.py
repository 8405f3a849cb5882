"""What the client does when a site answers 429."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tvmkb_client.failures import Failure
from tvmkb_client.site import Site


class Busy(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(429)
        self.send_header("Retry-After", self.server.wait)
        self.end_headers()
        self.wfile.write(b'{"detail": "Try again later."}')


@pytest.mark.parametrize(("wait", "requests"), [("0", 6), ("86400", 1)])
def test_a_short_wait_is_tried_again_and_a_daily_limit_is_not(wait, requests):
    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        server.wait, server.requests = wait, 0
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        with pytest.raises(Failure, match="Try again later"):
            Site(f"http://127.0.0.1:{server.server_port}").search("words")
        server.shutdown()
    assert server.requests == requests
