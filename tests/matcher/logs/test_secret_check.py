import bz2
import gzip
import io
import json
import lzma
import random
import tarfile
import tracemalloc
import zipfile

import numpy as np
import pytest

from matcher.logs.redact import redact
from matcher.logs.secret_check import secret_warnings

HARMLESS = b"print('no such thing')\n" * 20


def zipped(*contents, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for number, content in enumerate(contents):
            archive.writestr(str(number), content)
    return packed.getvalue()


def tarred(content):
    folder, member = tarfile.TarInfo("model"), tarfile.TarInfo("model/a")
    folder.type, member.size = tarfile.DIRTYPE, len(content)
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.addfile(folder)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def npz(text):
    np.savez_compressed(packed := io.BytesIO(), weights=np.ones(9), settings=np.array(text))
    return packed.getvalue()


def padded(text):
    return HARMLESS + text.encode() + b"\n" + HARMLESS


def test_the_lines_with_a_secret_are_named():
    snippet = 'login(token="abcdef")\nconnect("192.0.2.1", password="a b")\nopen("/home/wren/a")'
    assert secret_warnings({"code": snippet}, {})[0].endswith("on lines 1, 2.")
    assert secret_warnings({"code": redact(snippet)}, {}) == []


FORMS = {
    "text": str.encode,
    "UTF-16": lambda text: text.encode("utf-16"),
    "notebook": lambda text: json.dumps({"cells": [{"source": f"pass\n{text}\n"}]}).encode(),
    "across two pieces of a model": lambda text: (
        b"\0\xff" * (2**19 - 5) + text.encode() + b"\xff\0"
    ),
    "zip": lambda text: zipped(HARMLESS, padded(text)),
    "npz": npz,
    "gz": lambda text: gzip.compress(padded(text), mtime=0),
    "bz2": lambda text: bz2.compress(padded(text)),
    "xz": lambda text: lzma.compress(padded(text)),
    "tar.gz": lambda text: gzip.compress(tarred(padded(text)), mtime=0),
    "npz in tar.xz": lambda text: lzma.compress(tarred(npz(text))),
}


@pytest.mark.parametrize("secret", ['password = "swordfish"', "hf_" + "a1" * 17])
@pytest.mark.parametrize("saved", FORMS.values(), ids=FORMS)
def test_a_secret_is_found_in_any_file(saved, secret):
    content = saved(secret)
    files = {"a": io.BytesIO(content), "b": io.BytesIO(saved("print('no such thing')"))}
    assert secret_warnings({}, files) == ["The file a seems to hold a password, token or key."]
    assert files["a"].read() == content


def encrypted():
    content = bytearray(zipped(HARMLESS))
    content[content.index(b"PK\1\2") + 8] |= 1
    return content


UNCHECKED = {
    "a gigabyte of zeros": (lambda: gzip.compress(bytes(2**20)) * 1000, "expand to more than"),
    "many files": (lambda: zipped(b"") + b"PK\1\2" * 10_000, "too many files"),
    "nested": (lambda: zipped(zipped(zipped(zipped(zipped(HARMLESS))))), "archives within"),
    "bzip2 in a zip": (lambda: zipped(HARMLESS, method=zipfile.ZIP_BZIP2), "other than Deflate"),
    "encrypted": (encrypted, "encrypted"),
    "cut short": (lambda: gzip.compress(HARMLESS)[:-12], "damaged"),
    "zstd": (lambda: b"\x28\xb5\x2f\xfd" + bytes(20), "only zip, tar"),
}


@pytest.mark.parametrize(("make", "reason"), UNCHECKED.values(), ids=UNCHECKED)
def test_an_archive_that_cannot_be_read_to_its_end_is_not_passed(make, reason):
    file = io.BytesIO(make())
    tracemalloc.start()
    (warning,) = secret_warnings({}, {"a": file})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert warning.startswith("The file a cannot be checked") and reason in warning
    assert peak < 16 * 2**20


@pytest.mark.parametrize("form", ["zip", "gz", "bz2", "xz", "tar.gz"])
def test_a_damaged_archive_never_breaks_the_check(form):
    chance, whole = random.Random(0), FORMS[form]("pass")
    for _ in range(150):
        content = bytearray(whole)
        content[chance.randrange(len(content))] = chance.randrange(256)
        assert all("cannot be" in each for each in secret_warnings({}, {"a": io.BytesIO(content)}))
