import gzip
import json

import pytest

from kb.runs.models import Run
from tests.instance import free_port
from tests.runtimes import runtime  # noqa: F401  # Marks these tests as slow.
from tvmkb_client.failures import Unavailable
from tvmkb_client.printing import without_traceback
from tvmkb_client.run import main
from tvmkb_client.site import Site

OLD = "# Größe\r\nimport tvm\r\nprint(tvm.nd.array([float(open('n.txt').read())]))\r\n"


@pytest.fixture
def script(tmp_path):
    (tmp_path / "n.txt").write_text("41")
    (tmp_path / "old.py").write_bytes(f"# coding: latin-1\r\n{OLD}".encode("latin-1"))
    return tmp_path / "old.py"


def test_a_patch_is_printed_and_applied_only_when_asked(working_site, script, capsys):
    before = script.read_bytes()
    command = [str(script), "--attach", str(script.with_name("n.txt")), "--site", working_site]
    command += ["--runtime", "relax-0.27"]
    assert main(command) == 0
    result, progress = capsys.readouterr()
    assert "+print(tvm.runtime.tensor(" in result and "41" in progress and "--apply" in progress
    assert script.read_bytes() == before
    assert main([*command, "--apply", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["state"] == "done"
    assert b"Gr\xf6\xdfe\r\nimport tvm\r\nprint(tvm.runtime.tensor(" in script.read_bytes()


def test_apply_writes_none_of_our_repairs(working_site, script):
    old = (
        "# coding: gbk\nimport tvm\r\ndef test_it():\n    print('模型', tvm.nd.array([1]))\n"
        "    open('/data/n.txt')\n"
    ).encode("gbk")
    script.write_bytes(old)
    command = [str(script), "--attach", str(script.with_name("n.txt")), "--site", working_site]
    assert main([*command, "--runtime", "relax-0.27", "--apply"]) == 0
    assert script.read_bytes() == old.replace(b"nd.array", b"runtime.tensor")


def test_what_still_fails_or_cannot_run_is_left_as_it_is(working_site, script, capsys):
    for code, expected in (("raise KeyError(3)\n", 1), ("print(1\n", 2)):
        script.write_text(code)
        assert main([str(script), "--apply", "--site", working_site]) == expected
        assert script.read_text() == code and "nothing was changed" in capsys.readouterr().err


def test_each_refusal_has_its_message(live_server, script, capsys, monkeypatch, as_remote):
    def said(*arguments):
        return main([*map(str, arguments)]), capsys.readouterr().err

    site = ["--site", live_server.url]
    code, text = said(script, "--site", f"http://127.0.0.1:{free_port()}")
    assert code == 3 and "no answer from" in text
    code, text = said(script, "--attach", "missing.onnx", *site)
    assert code == 2 and "cannot read missing.onnx" in text
    (packed := script.with_name("model.onnx.gz")).write_bytes(gzip.compress(b"model"))
    code, text = said(packed, *site)
    assert code == 2 and "unpack that first" in text
    monkeypatch.setenv("TVMKB_TOKEN", "wrong")
    code, text = said(script, *site)
    assert code == 3 and "unknown or revoked" in text
    script.write_text('import os\nos.environ["MY_TOKEN"] = "s3cr3t-Value-9x"\n')
    code, text = said(script, *site)
    assert code == 2 and "Nothing was sent" in text
    assert not Run.objects.exists() and not any(b"s3cr3t" in body for body in as_remote)


@pytest.mark.parametrize("name", ["notes.ipynb", "settings.ini", "settings.gz"])
def test_a_secret_in_any_file_is_not_sent(script, as_remote, capsys, name):
    file = script.with_name(name)
    file.write_text(
        json.dumps({"cells": [{"cell_type": "code", "source": 'password = "abc def"'}]})
    )
    if name.endswith("gz"):
        file.write_bytes(gzip.compress(file.read_bytes()))
    given = [str(file)] if name.endswith("ipynb") else [str(script), "--attach", str(file)]
    assert main([*given, "--site", f"http://127.0.0.1:{free_port()}"]) == 2
    assert f"The file {name} seems to hold" in capsys.readouterr().err
    assert as_remote == []


def test_a_failed_poll_is_tried_again_and_the_address_is_printed(
    working_site, script, capsys, monkeypatch
):
    call, outages = Site.call, [Unavailable("no answer")]

    def flaky(self, method, path, **options):
        if method == "GET" and outages:
            raise outages.pop()
        return call(self, method, path, **options)

    monkeypatch.setattr(Site, "call", flaky)
    script.write_text("password = 'abc def'\n")
    assert main([str(script), "--site", working_site, "--allow-secrets"]) == 0
    assert Run.objects.get().get_absolute_url() in capsys.readouterr().err and not outages


def test_a_traceback_is_folded_into_a_line_once_its_step_is_done():
    stderr = 'careful\nTraceback (most recent call last):\n  File "/sandbox/snippet.py", line 4, in f\nKeyError: 1\n'
    assert without_traceback(stderr, is_done=False) == "careful\n"
    assert without_traceback(stderr, is_done=True) == (
        "careful\n(A traceback at line 4: 3 lines, which --full prints.)\n"
    )
