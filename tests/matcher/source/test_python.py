import pytest

from matcher.source.extract.python import parse_python


def texts(source):
    return [statement.text for statement in parse_python(source.encode()).statements]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('raise ValueError(f"axis {axis!r} of {n}")', ["axis <*> of <*>"]),
        ('raise ValueError("%d%% of %s" % (a, b))', ["<*>% of <*>"]),
        ('raise ValueError("{{{0}}} is " "odd".format(a))', ["{<*>} is odd"]),
        ('raise ValueError("bad " + str(x), y)', ["bad <*> <*>"]),
        ('assert x, "needs x"', ["needs x"]),
        ('warnings.warn("is old", DeprecationWarning)', ["is old"]),
        ('logger.warning("skipped %s", x)', ["skipped <*>"]),
        ('self.report_error(node, f"cannot parse {x}")', ["cannot parse <*>"]),
        ('m = "no tile {}"\nm += " fits"\nraise E(m.format(x))', ["no tile <*> fits"]),
        ('if a:\n m = "too big"\nelse:\n m = "too small"\nraise E(m)', ["too big", "too small"]),
        ('mode = "NCHW"\nraise E(f"bad {mode}")', ["bad <*>"]),
        ('class BadError(E):\n def __init__(s):\n  super().__init__("it broke")', ["it broke"]),
        ('def make():\n return RuntimeError("is ambiguous")', ["is ambiguous"]),
        ('SAID = "not well formed"\nparser.report_error(node, err=SAID)', ["not well formed"]),
        ('print("raise ValueError(1)")  # assert x', []),
    ],
)
def test_reads_each_way_to_raise(source, expected):
    assert texts(source) == expected


def test_keeps_the_method_type_and_condition():
    source = b"class A:\n    def f(self):\n        assert (a and\n            b)\n"
    (found,) = parse_python(source).statements
    assert (found.function, found.type, found.condition) == ("A.f", "AssertionError", "a and b")
    assert (found.line, found.end_line) == (3, 4)


@pytest.mark.parametrize(
    "source",
    [b"print 'python 2'", b"\x00", b"x = " + b"1 + " * 50_000 + b"1"],
    ids=["old", "binary", "deep"],
)
def test_a_file_that_cannot_be_parsed_gives_nothing(source):
    assert parse_python(source + b"\nraise E('it failed')").statements == ()
