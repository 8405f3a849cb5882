"""What a Python environment holds: its copies of TVM, and the versions of TVM's neighbours."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from matcher.releases import series_of

# It runs in the user's interpreter. find_spec locates a package, and does not import it.
_PROBE = """\
import importlib.util, json, sys
spec = importlib.util.find_spec("tvm")
print(json.dumps(["%d.%d.%d" % sys.version_info[:3], sys.path, spec and spec.origin]))
"""
_IMPORT_TVM = "import tvm; print('tvm is', tvm.__version__)"
_NEIGHBOURS = re.compile(
    r"apache-tvm-ffi|numpy|scipy|ml-dtypes|protobuf|onnx|onnxruntime(-gpu)?|torch|torchvision"
    r"|tensorflow(-cpu)?|keras|tflite|flatbuffers|xgboost|tilelang|mlc-.*|python"
)
_TOOLS = {"llvm": ("llvm-config", r"^(\d+\.\d+)"), "cuda": ("nvcc", r"release (\d+\.\d+)")}
_OTHER_NAMES = {"xgboost-cpu": "xgboost", "onnx-weekly": "onnx"}
_VERSION_FILES = ("_version.py", "libinfo.py", "_ffi/libinfo.py")
_VERSION = re.compile(r"__version__ = (?:version = )?[\"'](\d[^\"']*)")
_FIRST_WITH_FFI = series_of("0.22")


class Unreadable(Exception):
    """The environment cannot be read. The message names the cause."""


@dataclass(frozen=True)
class Installation:
    copies: list[Path]
    """Each package named tvm. The first is the one that Python imports."""
    owners: list[Distribution]
    """The distributions that installed the first copy."""
    versions: dict[str, str]
    """The versions of Python, LLVM, CUDA and every distribution."""

    @property
    def uses_ffi(self) -> bool:
        return any("tvm_ffi" in _text(copy / "__init__.py") for copy in self.copies[:1])

    @property
    def is_source_tree(self) -> bool:
        return any((copy.parent.parent / "CMakeLists.txt").exists() for copy in self.copies[:1])

    @property
    def tvm_version(self) -> str:
        """TVM's version; empty if unknown, as for a nightly build that keeps an old number."""
        texts = (_text(copy / name) for copy in self.copies[:1] for name in _VERSION_FILES)
        stated = (found[1] for text in texts if (found := _VERSION.search(text)))
        version = next(stated, "") or next((each.version for each in self.owners), "")
        return "" if self.uses_ffi and series_of(version) < _FIRST_WITH_FFI else version


def inspect(python: str) -> Installation:
    """Inspect an interpreter's environment. Raises Unreadable."""
    try:
        version, folders, origin = json.loads(_output(python, "-c", _PROBE).splitlines()[-1])
    except (IndexError, TypeError, ValueError):
        raise Unreadable(f"{python} did not run as Python 3. Name one with --python.") from None
    candidates = [Path(origin or ""), *(Path(each, "tvm", "__init__.py") for each in folders)]
    copies = list(dict.fromkeys(file.resolve().parent for file in candidates if file.is_file()))
    unique = list(dict.fromkeys(str(Path(folder).resolve()) for folder in folders))
    installed = [each for each in distributions(path=unique) if "Name" in each.metadata]
    versions = {}
    for each in reversed(installed):
        name = canonicalize_name(each.name)
        versions[_OTHER_NAMES.get(name, name)] = each.version
    for neighbour, (program, pattern) in _TOOLS.items():
        if found := re.search(pattern, _output(program, "--version")):
            versions[neighbour] = found[1]
    owners = [each for each in installed if copies and _installs(each, copies[0])]
    return Installation(copies, owners, versions | {"python": version})


def versions_for(command: list[str]) -> tuple[str, list[str]]:
    """The version of the TVM that a command imports, and its neighbours as ``name==version``."""
    python = _python_of(command[0])
    try:
        versions = inspect(python).versions
    except Unreadable:
        return "", []
    # Importing a broken TVM can crash, and then its package's version is used.
    imported = re.search(r"(?m)^tvm is (\S+)", _output(python, "-c", _IMPORT_TVM))
    tvm = imported[1] if imported else versions.get("apache-tvm") or versions.get("tvm", "")
    neighbours = sorted(filter(_NEIGHBOURS.fullmatch, versions))
    return tvm, [f"{name}=={versions[name]}" for name in neighbours]


def _python_of(name: str) -> str:
    """The interpreter behind a program. One such as pytest has it in the same folder."""
    program = Path(shutil.which(name) or name)
    if program.name.lower().startswith("python"):
        return str(program)
    is_environment = (program.parent.parent / "pyvenv.cfg").exists()
    beside = is_environment and shutil.which("python", path=program.parent)
    return beside or shutil.which("python") or shutil.which("python3") or sys.executable


def _installs(distribution: Distribution, package: Path) -> bool:
    listed = re.search(r"^tvm/__init__\.py,", distribution.read_text("RECORD") or "", re.MULTILINE)
    return bool(listed) and Path(str(distribution.locate_file("tvm"))).resolve() == package


def _output(*command: str) -> str:
    """A program's output; empty if it cannot be run."""
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace")


def _text(file: Path) -> str:
    return file.read_text("utf-8", "replace") if file.is_file() else ""
