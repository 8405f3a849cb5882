import ast

import pytest

from matcher.source.extract.exports import exports_of
from matcher.source.names.moves import Moves
from matcher.source.names.namespaces import Namespaces

CUDA = "def cuda(number): pass\n"


def package(files):
    files = {"__init__.py": ""} | files
    return {f"python/tvm/{p}": exports_of(ast.parse(t), t.encode()) for p, t in files.items()}


def move(dotted, old, new):
    moves = Moves()
    assert dotted in moves.add("0.1", package(old))
    moves.add("0.2", package(new))
    found = moves.last.get(dotted)
    return found and (found.to, found.basis)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('warn("gpu is deprecated. Please use tvm.nd.cuda()")', ("tvm.nd.cuda", "deprecation")),
        ('if number: warn("This is deprecated. Please use tvm.nd.cuda()")', None),
        ('warn("The parameter is deprecated. Please use tvm.nd.cuda()")', None),
        ('warn("gpu is deprecated. Please use tvm.nd.never_written()")', None),
    ],
)
def test_a_deprecation_warning_names_the_successor(body, expected):
    old = {"nd.py": f"{CUDA}def gpu(number):\n    {body}\n"}
    assert move("tvm.nd.gpu", old, {"nd.py": CUDA}) == expected


def test_a_warning_may_name_only_the_module():
    kept = {"executor.py": "def create(): pass\n"}
    old = kept | {"graph.py": 'def create():\n    warn("It has been moved to tvm.executor")\n'}
    assert move("tvm.graph.create", old, kept) == ("tvm.executor.create", "deprecation")


def test_a_moved_module_is_known_by_the_names_of_its_members():
    old = {"ffi/base.py": "A = 1\nB = 2\nC = 3\n"}
    new = {"base.py": "from tvm_ffi import A, B\n"}
    assert move("tvm.ffi.base", old, new) == ("tvm.base", "members")
    assert move("tvm.ffi.base", old, {"base.py": "D = 4\n"}) is None


@pytest.mark.parametrize(
    ("listing", "exported"),
    [
        ('__all__ = ["grid"]\n__all__ += ["f16"]', {"grid", "f16"}),
        ('stems = ["f1"]\n__all__ = [*computed, "grid"]', {"grid", "f16"}),
        ('stems = ["f1"]\n__all__ = computed + ["grid"]', {"grid", "f16"}),
        ("__all__ = dir()", {"grid", "f16", "helper", "builder"}),
    ],
)
def test_a_star_import_brings_only_what_all_lists(listing, exported):
    files = {
        "builder.py": f"grid = f16 = helper = 1\n{listing}",
        "parser.py": "from .builder import *\nfrom . import builder\nmacro = 1\n"
        '__all__ = builder.__all__ + ["macro"]',
        "script.py": "from .parser import *",
    }
    assert set(Namespaces(package(files)).members("tvm.script")) == exported | {"macro"}


def test_a_module_that_cannot_be_imported_offers_no_names():
    files = {"kinds.py": "Kind = 1", "good.py": "from .kinds import Kind"}
    names = Namespaces(package(files | {"stale.py": "from .kinds import Kind, Gone"})).names()
    assert "tvm.good.Kind" in names and "tvm.stale" not in names
