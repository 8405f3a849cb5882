"""Tell Python's own messages from TVM's.

Any program can print Python's, so a case claims one only if the log shows a sign of TVM.
"""

import builtins
import re

from matcher.logs.types import LoggedError

_TVM = re.compile(r"tvm|rela[yx]|topi\b|nnvm|mlc|dmlc|primfunc|check failed|\b(?:tirx?\b|te\.)")
# Python names a class without its module, and its traceback may hold only the user's own line.
_TVM_CLASS = re.compile(
    r"""^(?!KeyError|NameError).*?(?:'(?:Any|Call|Var|vta)'
    |'(?:Array|Constant|Executable|Function|NDArray|Schedule|Tensor|Tuple)'\ object
    |\b(?:(?:Int|Float|String)Imm|(?:Size|Dataflow|Global|Iter)Var|(?:Buffer|Producer)Load
    |(?:IR|Graph)Module|(?:Placeholder|Compute)Op|Tuple(?:Wrapper|GetItem)|TensorSlice|PrimExpr
    |prim_func|\w*struct_info|out_sinfo|VMExecutable|VirtualMachine|RPCSession)\b)""",
    re.VERBOSE,
)
_BUILT_IN = "|".join(name for name in dir(builtins) if name.endswith(("Error", "Iteration")))
# People often paste the interpreter's sentences with no type.
_SENTENCES = r"""(?:\bobject\ (?:is\ not|has\ no|does\ not|cannot)|index\ out\ of\ range$
    |\(\)\ (?:got|takes|missing|arg)|values\ to\ unpack|unsupported\ operand|indices\ must\ be\ int
    |not\ supported\ between|No\ module\ named|cannot\ import\ name|['’]\ has\ no\ attribute
    |(?:^|:\ )module\ \S+\ has\ no\ attribute|['’]\ is\ not\ defined|bject\ of\ type
    |(?:^|(?<=Error:\ ))\[Errno|I/O\ operation|NaN\ to|int\ too\ large|local\ object
    |unexpected\ keyword\ argument|positional\ argument)"""
BY_PYTHON = re.compile(rf"{_SENTENCES}|undefined\ symbol:\ |^function\ '\w+'\ not\ found", re.X)
"""Finds a sentence of the interpreter or of its library loader. TVM's source imitates some."""
# Libraries raise these types too, but write a capital letter or a name of their own.
_BY_A_LIBRARY = r"""(?:Assertion|Attribute|Index|NotImplemented|OS|Runtime|Type|Value)Error:
    \ [^'"]*?(?:[A-Z_`]|[a-z]\.[a-z]|assert\ )"""
_PYTHON_ERROR = re.compile(
    rf"(?:(?:{_BUILT_IN}):\ |(?!\w+Error:)).{{0,80}}?{_SENTENCES}"
    rf"|(?!{_BY_A_LIBRARY})(?:{_BUILT_IN})\b",
    re.VERBOSE,
)


def names_tvm(text: str) -> bool:
    return _TVM.search(text.lower()) is not None


def is_pythons(headline: str) -> bool:
    """Whether ``Type: message`` is worded as Python words its own errors."""
    return _PYTHON_ERROR.match(headline) is not None


def needs_sign(headline: str) -> bool:
    """Whether the message is Python's own, and names nothing of TVM."""
    return is_pythons(headline) and not (names_tvm(headline) or _TVM_CLASS.search(headline))


def lacks_sign(error: LoggedError) -> bool:
    """Whether the message is Python's own, and neither its frames nor its context name TVM."""
    if not needs_sign(error.headline[:600]):
        return False
    return not any(map(names_tvm, (error.context, *(frame.file for frame in error.frames))))
