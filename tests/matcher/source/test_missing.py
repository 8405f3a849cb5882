import pytest

from matcher.logs.parse import read_log
from matcher.source.names.missing import moved_name
from matcher.source.names.table import Table
from matcher.source.names.tabulating import tabulate
from matcher.source.repository import Repository
from tests.kb.origins import invented


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    repo = invented.build(tmp_path_factory.mktemp("names") / "tvm")
    table = Table(tabulate(Repository(repo.path), [], lambda release: []))
    return lambda log, version=None: moved_name(read_log(log).errors[0], version, table)


def path_of(found):
    return [(move.release, move.to) for move in found.successors]


def test_follows_a_name_through_a_move_and_a_rename(moved):
    found = moved("AttributeError: module 'tvm' has no attribute 'spin'")
    assert (found.name, found.releases) == ("tvm.spin", ("0.1", "0.2.0"))
    assert path_of(found) == [("0.3.0", "tvm.shop.spin"), ("0.4.0", "tvm.shop.rotate")]


def test_stops_at_the_users_release(moved):
    found = moved("ImportError: cannot import name 'spin' from 'tvm.widgets' (/w/x.py)", "0.3.0")
    assert (path_of(found), found.your_release) == ([("0.3.0", "tvm.shop.spin")], "too new")


def test_follows_a_name_that_was_assigned_from_another(moved):
    assert path_of(moved("AttributeError: module 'tvm' has no attribute 'shine'")) == [
        ("0.3.0", "tvm.shop.polish")
    ]


def test_says_when_nothing_took_its_place(moved):
    found = moved("AttributeError: module 'tvm' has no attribute 'melt'")
    assert (found.dropped, found.successors) == ("0.3.0", ())


@pytest.mark.parametrize(
    "log",
    [
        "ModuleNotFoundError: No module named 'tvm.widgets'",
        "AttributeError: module ‘tvm’ has no attribute ‘wd’",
        '  File "a.py", line 1, in <module>\n    from tvm import widgets\nImportError: cannot import name widgets',
    ],
)
def test_a_module_went_where_its_members_did(moved, log):
    assert path_of(moved(log)) == [("0.3.0", "tvm.shop")]


def test_a_name_that_is_newer_than_the_users_release(moved):
    found = moved("AttributeError: module 'tvm' has no attribute 'shop'", "0.1")
    assert (found.your_release, found.releases_in_words) == ("too old", "0.3.0 to 0.4.0")


def test_a_name_in_the_wrong_module_gets_its_namesakes(moved):
    found = moved("AttributeError: module 'tvm' has no attribute 'rotate'")
    assert (found.releases, found.namesakes[0]) == ((), "tvm.shop.rotate")


@pytest.mark.parametrize(
    "log",
    [
        "AttributeError: module 'tvm._ffi_api' has no attribute 'FromTheNativeLibrary'",
        "AttributeError: module 'numpy' has no attribute 'spin'",
        "ModuleNotFoundError: No module named 'tvm_helpers'",
        "ModuleNotFoundError: No module named 'tvm'",
    ],
)
def test_is_silent_where_the_source_cannot_tell(moved, log):
    assert moved(log) is None
