import lzma
import subprocess

import pytest
from django.core.management import CommandError
from rich.progress import Progress

from kb.origins import stored
from kb.origins.indexing import index_installed
from kb.origins.lookup import has_full_index, placed
from matcher.logs.parse import read_log
from matcher.source.installed import read_installed
from matcher.source.messages.bundling import bundle
from matcher.source.messages.index import BUNDLED, SourceIndex
from matcher.source.messages.origin import describe
from matcher.source.repository import Repository
from runner.runtimes.store import Store
from tests.kb.origins.invented import Repo

GEAR = "Gear 4 turns against its neighbours"
NEW = {"src/fork.cc": 'void F() { LOG(FATAL) << "Our accelerator has run out of tiles"; }\n'}


def lookup(log, version=None):
    return describe(placed(read_log(log).errors[0], version))


def test_indexes_releases_but_not_candidates_or_development_tags(origins, repo):
    origins("index", repo.path)
    assert list(stored.own_index().releases) == ["0.1", "0.2.0", "0.3.0", "0.4.0"]


def test_an_update_parses_only_new_files(origins, repo):
    origins("index", repo.path)
    assert "up to date" in origins("index", repo.path)
    repo.commit("Add our backend", NEW, "v0.4.0-acme1")
    assert "Parsed 1 new files" in origins("index", repo.path)
    assert lookup("Our accelerator has run out of tiles")[0].releases == ("0.4.0+acme1",)


def test_a_fork_is_linked_at_its_own_site_without_its_credentials(origins, repo):
    repo.git("remote", "add", "origin", "https://bot:secret@git.example.org/team/tvm.git")
    repo.commit("Add our backend", NEW)
    origins("index", repo.path)
    (origin,) = lookup("Our accelerator has run out of tiles")
    tip = repo.git("rev-parse", "HEAD")
    assert origin.url == f"https://git.example.org/team/tvm/blob/{tip}/src/fork.cc#L1"
    assert lookup(GEAR)[0].releases[-1] == "0.4.0"


def test_with_no_path_it_clones_and_later_fetches(origins, repo, settings, tmp_path):
    settings.TVM_CLONE_DIR, settings.TVM_REPOSITORY = tmp_path / "clone", repo.path.as_uri()
    origins("index")
    assert lookup(GEAR)[0].releases[-1] == "0.4.0"
    repo.commit("Add our backend", NEW, "v0.5.0")
    origins("index")
    assert lookup(GEAR)[0].releases[-1] == "0.5.0"


def test_files_and_history_that_the_clone_lacks_are_reported(origins, repo):
    blob = repo.git("rev-parse", "v0.2.0:src/pass/gadgets.cc")
    (repo.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    printed = origins("index", repo.path)
    assert "lacks 1 files" in printed and "lacks the history" in printed
    assert lookup(GEAR)


def test_says_why_a_folder_cannot_be_indexed(origins, repo, tmp_path):
    with pytest.raises(CommandError, match="not a git repository"):
        origins("index", tmp_path)
    repo.git("tag", "--delete", "v0.1", "v0.2.0", "v0.3.0", "v0.4.0")
    with pytest.raises(CommandError, match="no release tags"):
        origins("index", repo.path)


def test_the_bundled_index_has_a_runtimes_error_on_its_line(db, settings):
    runtime = Store(settings.RUNTIMES_DIR).find("relay-0.19")
    script = "from tvm import te; bool(te.var('n') > 0)"
    log = subprocess.run([runtime.folder / "bin/python", "-c", script], capture_output=True).stderr
    (origin,) = lookup(log, runtime.tvm_version)
    assert (origin.file, origin.function) == ("python/tvm/tir/expr.py", "ExprOp.__nonzero__")
    assert f"line {origin.line}, in __nonzero__" in log.decode()
    assert origin.url.startswith("https://github.com/apache/tvm/blob/v0.19.0/")


@pytest.fixture
def newer(tmp_path):
    package = tmp_path / "site-packages" / "tvm"
    package.mkdir(parents=True)
    (package / "tiles.py").write_text("raise ValueError('Our accelerator has run out of tiles')")
    return read_installed(package, "0.99.0")


def test_a_runtime_that_is_newer_than_the_bundled_index_adds_its_messages(db, newer):
    index_installed([newer], Progress(disable=True))
    assert lookup("ValueError: Our accelerator has run out of tiles")[0].release == "0.99.0"
    assert not has_full_index()


def test_a_bundle_has_each_releases_tvm_ffi_and_no_lines_of_code(repo, newer, tmp_path):
    ffi = Repo(tmp_path / "ffi")
    ffi.commit("Start", NEW)
    pin = f"160000,{ffi.git('rev-parse', 'HEAD')},3rdparty/tvm-ffi"
    repo.git("update-index", "--add", "--cacheinfo", pin)
    repo.git("commit", "--quiet", "--message", "Use tvm-ffi")
    repo.git("tag", "v0.5.0")
    packed, words = bundle(Repository(repo.path), Repository(ffi.path), [newer])
    index = SourceIndex(packed)
    assert index.functions.at["3rdparty/tvm-ffi/src/fork.cc", ""].releases == ("0.5.0",)
    assert list(index.releases)[-1] == "0.99.0"
    assert b"sealed gadget" in lzma.decompress(packed) and b"LOG(" not in lzma.decompress(packed)
    assert b"\nPacker\t" in lzma.decompress(words)
    assert BUNDLED.stat().st_size < 10_000_000


def test_the_bundled_files_can_be_written_elsewhere(origins, repo, settings, tmp_path):
    settings.RUNTIMES_DIR, folder = tmp_path / "no-runtimes", tmp_path / "bundle"
    origins("bundle", repo.path, repo.path, "--output", folder)
    assert list(SourceIndex((folder / BUNDLED.name).read_bytes()).releases)[-1] == "0.4.0"
    assert "0.1 to 0.4.0" in origins("table", repo.path, "--output", folder / "table.xz")
    with pytest.raises(CommandError, match="No such file"):
        origins("table", repo.path, "--output", tmp_path / "absent" / "table.xz")
