"""nginx from conda-forge, on loopback, with the configuration that deploy/ ships."""

import os
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from kb.local.paths import data_dir
from runner.conda import install_once
from tests.instance import free_port, wait_for

SHIPPED = Path(__file__).parents[1] / "deploy" / "nginx.conf"
HOST = "kb.example.org"


def install():
    return install_once(data_dir() / "nginx" / ".complete", ["nginx", "openssl"])


class Proxy:
    def __init__(self, folder):
        self.folder, self.http, self.https = folder, free_port(), free_port()

    @property
    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))

    def client(self, address):
        """A visitor at one of the loopback addresses."""
        trust = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        return httpx.Client(
            base_url=f"https://127.0.0.1:{self.https}",
            headers={"Host": HOST},
            transport=httpx.HTTPTransport(verify=trust, local_address=address),
            trust_env=False,
            timeout=60,
        )

    def configuration(self, upstream):
        text = SHIPPED.read_text()
        for shipped, ours in {
            "127.0.0.1:8000": f"127.0.0.1:{upstream}",
            "listen 80": f"listen 127.0.0.1:{self.http}",
            "listen 443": f"listen 127.0.0.1:{self.https}",
            "/etc/ssl/tvmkb": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            assert shipped in text
            text = text.replace(shipped, ours)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        spool = "".join(f"{kind}_temp_path {self.folder}/{kind};\n" for kind in kinds)
        main = (
            f"daemon off; master_process off; pid {self.folder}/pid; error_log stderr; events {{}}"
        )
        if os.geteuid() == 0:  # Its default group, nobody, is not on every system.
            main += " user root;"
        return f"{main}\nhttp {{\naccess_log off;\n{spool}{text}}}\n"

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.https)) == 0


@contextmanager
def in_front_of(upstream, folder):
    prefix, proxy = install(), Proxy(folder)
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=tvmkb"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run([prefix / "bin/openssl", *request.split()], cwd=folder, check=True)
    (folder / "nginx.conf").write_text(proxy.configuration(upstream))
    command = [prefix / "sbin/nginx", "-e", "stderr", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as server:
        try:
            wait_for(lambda: server.poll() is not None or proxy.is_listening())
            assert server.poll() is None
            yield proxy
        finally:
            server.terminate()
