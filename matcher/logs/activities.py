"""What the user was doing when a log was printed, as far as the log shows it."""

import re
from collections.abc import Sequence

from matcher.activity import Activity
from matcher.logs.types import LoggedError

# Only paths, functions and tools count as signs. The error's wording is left to the cases.
_SIGNS: dict[Activity, str] = {
    "building": r"""cmakefiles/tvm\w*+\.dir | (?:\*\*\*\ \[|target\ '|failed:\ )[^\n]{0,120}libtvm
        | linking\ cxx\ shared\ library\ \S*?libtvm | cmake/(?:modules|utils?)/\S+?\.cmake
        | tvm(?:_runtime)?(?:_objs)?\.vcxproj""",
    "installing": r"""\b(?:pip3?|conda|mamba)\ install\ [^\n]{0,80}\n(?=collecting|error|looking)
        | setup\.py | libinfo\.py | \b_load_lib\b | /tvm/__init__\.py
        | ^[\ >\d-]++(?:import\ tvm|from\ tvm\S*+\ import\ )""",
    "importing": r"""/frontend/(?!nn/) | /tvmc/frontends\.py | \bfrom_(?:onnx|pytorch|tensorflow
        |tflite|keras|mxnet|caffe2?|coreml|darknet|paddle|oneflow|fx|exported_program)\b""",
    "compiling": r"""build_module\.(?:py|cc) | vm_build\.py | /(?:tirx?|driver)/build\.py
        | \b(?:tvm|relay|relax|tirx?|vm|tvmc|tilelang)\.(?:build|lower|compile)\( | /ir/transform\.
        | tvm::(?:transform|codegen|te|tirx?|relay|relax):: | /src/(?:target|te|tirx?|relay|relax)/
        | export_library | /tvm/(?:te|tirx?|s_tir|topi|script|relay/op|relax/op)/
        | /contrib/(?:cc|ndk|nvcc|emcc)\.py""",
    "tuning": r"""/autotvm/(?:tuner|measure|graph_tuner|task/(?!dispatcher|topi_integration))
        | /(?:auto_scheduler|meta_schedule)/ | tvm::(?:auto_scheduler|meta_schedule)::
        | \bgflops\b | measureresult\( | \btuner\w*+\.tune\(""",
    "deploying": r"""graph_?(?:executor|runtime)(?:\.py|\.cc|::) | /(?:relax_)?vm(?:\.py|\.cc)
        | virtualmachine | /rpc/ | \bload_module\b | module::loadfromfile | export_library
        | /contrib/(?:cc|ndk|emcc)\.py | \borg\.apache\.tvm\. | \bai\.mlc\. | /micro/""",
    "browser": r"""tvmjs_runtime | tvmjs\.bundle | \.wasi\.js | wasm-function\[ | wasm://
        | uncaught\ \(in\ promise\) | \.[mc]?js:\d | @mlc-ai/web | webassembly\.instantiate""",
}
_PATTERNS = {name: re.compile(signs, re.VERBOSE | re.MULTILINE) for name, signs in _SIGNS.items()}
_BUILD_TOOL = re.compile(r"^(?:g?make(?:\[\d++\])?: \*\*\*|ninja: |cmake error)", re.MULTILINE)
_TVM_SOURCE_ERROR = re.compile(
    r"\btvm[\w.-]*+/src/[\w/]++\.(?:cc|h|mm)[:(][\d:,)]++ (?:fatal )?error"
)


def read_activities(errors: Sequence[LoggedError]) -> frozenset[Activity]:
    """Every activity that the errors show signs of. One step can be two: tuning also compiles."""
    failures = [error for error in errors if error.kind != "warning"] or errors
    text = "\n".join(error.context for error in failures).lower().replace("\\", "/")
    shown = frozenset(name for name, signs in _PATTERNS.items() if signs.search(text))
    traced = any(error.frames for error in failures)
    if any(error.kind == "compiler" for error in failures) and _TVM_SOURCE_ERROR.search(text):
        shown |= {"building"}
    if not traced and ("building" in shown or _BUILD_TOOL.search(text)):
        # A compiler names TVM's source files, which say nothing of what that code is for.
        # Unless TVM's own targets are named, it may be building a program that links TVM.
        return frozenset(["building"] if "building" in shown else ["building", "deploying"])
    return shown
