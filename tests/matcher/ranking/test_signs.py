"""Python's own messages are claimed only with a sign of TVM."""

import json
import re

import pytest

from matcher.logs.parse import read_log
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile

MISTAKES = """[][0] | ()[0] | ''[0] | [].pop() | {}['weights'] | None.shape | None[0] | len(3) | -'a'
| list(None) | max([]) | int('ten') | float([]) | 1 / 0 | 1 < 'a' | 'a' + 1 | [1]['a'] | {[]: 1}
| undefined_name | [1].index(2) | int(float('nan')) | open('/no/such_file') | b'\\xff'.decode()
| __import__('no_such') | (lambda a: 1)() | (lambda: 1)(a=1) | exec('a, b = 1, 2, 3') | 2.0 ** 9999
| json.dumps({1}) | range(1.5) | range(1, 2, 0) | ','.join([1]) | re.no_such | '%d' % 'a' | [1] * 1.5
| exec('from json import nothing') | (f := lambda: f())() | (1).__class__(1, 2, 3) | chr(-1)"""


def is_claimed(template, log, **more):
    matcher = Matcher(CaseIndex({"case": Profile((template,), **more)}))
    return matcher.judge_log(read_log(log))[0][1].claimed


def traceback(file, line):
    return f'Traceback (most recent call last):\n  File "{file}", line 3, in f\n    go()\n{line}'


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("code", [each.strip() for each in MISTAKES.split("|")])
def test_what_python_raises_needs_a_sign(code):
    with pytest.raises(Exception) as raised:
        eval(code, {"json": json, "re": re})
    line = f"{raised.typename}: {raised.value}"
    assert not is_claimed(line, line)
    assert not is_claimed(line, traceback("shop/cart.py", line))
    assert is_claimed(line, traceback("tvm/relay/frontend/onnx.py", line))
    assert is_claimed(line, traceback("shop/cart.py", line), requires=("cart.py",))


def test_it_needs_one_without_its_type_too():
    assert not is_claimed("list index out of range", "list index out of range")


@pytest.mark.parametrize(
    "line",
    [
        "TypeError: 'IntImm' object is not iterable",
        "ModuleNotFoundError: No module named 'tvm'",
        "ValueError: TopK k must be a constant",
        "ValueError: broadcast_to expects the input tensor shape is broadcastable",
    ],
)
def test_a_message_that_is_tvms_or_names_it_needs_no_more(line):
    assert is_claimed(line, line)
