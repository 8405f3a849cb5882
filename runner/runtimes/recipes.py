"""What goes into a runtime: its TVM release, its wheels and its conda packages."""

import hashlib
import re
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from runner.runtimes.store import BUNDLED, RuntimeProblem
from runner.sandbox.runtime import Runtime

REQUIREMENTS = Path(__file__).with_name("requirements")
PINNED = {
    "relay-0.19": "0.19.0",
    "tvm-0.21.0": "0.21.0",
    "tvm-0.25.0": "0.25.0",
    "tvm-0.26.0": "0.26.0",
    "relax-0.27": "0.27.0",
}
"""The runtimes that have a file of hash-pinned wheels, and the release of each."""

# export_library needs g++ and tar; the compiler's sysroot also gives the jail its C library.
TOOLS = ("python=3.11", "pip", "gxx", "bash", "coreutils", "tar", "gzip")
TORCH = ("pytorch-cpu",)
COMPANIONS = (
    *("scipy", "onnx", "onnxruntime", "tflite", "xgboost-cpu"),
    *("pytest", "psutil", "cloudpickle", "tornado"),
)
_WHEEL, _FFI = "apache-tvm", "apache-tvm-ffi"


@dataclass(frozen=True)
class Recipe:
    release: str
    torch: bool = False

    def __post_init__(self) -> None:
        try:
            plain = re.fullmatch(r"\d+(\.\d+)+[a-z0-9.]*", self.release) and Version(self.release)
        except InvalidVersion:
            plain = None
        if not plain:
            raise RuntimeProblem(f"{self.release!r} is not a release number such as 0.26.0.")

    @property
    def tools(self) -> tuple[str, ...]:
        """The conda packages."""
        return TOOLS + TORCH if self.torch else TOOLS

    @property
    def pins(self) -> Path | None:
        """The file of hash-pinned wheels, for a release that has one."""
        release = Version(re.sub(r"\.post\d+$", "", self.release))
        names = (name for name, pinned in PINNED.items() if Version(pinned) == release)
        return next((REQUIREMENTS / f"{name}.txt" for name in names), None)

    @property
    def versions(self) -> SpecifierSet:
        # The wildcard admits post-releases, which are all that some releases have.
        wildcard = ".*" if self.release.replace(".", "").isdigit() else ""
        return SpecifierSet(f"=={self.release}{wildcard}", prereleases=True)

    @property
    def wheels(self) -> list[str]:
        """The arguments for ``pip install``."""
        if self.pins:
            return ["--require-hashes", "--no-deps", "--requirement", str(self.pins)]
        return [f"{_WHEEL}{self.versions}", *COMPANIONS]

    @property
    def digest(self) -> str:
        wheels = self.pins.read_text("utf-8") if self.pins else COMPANIONS
        return hashlib.sha256(f"{self.tools}{wheels}".encode()).hexdigest()

    def matches(self, runtime: Runtime) -> bool:
        """Whether the runtime already matches this recipe, so installing changes nothing."""
        return runtime.recipe == self.digest and (
            self.pins is not None or _versions(runtime).get(_WHEEL, "0") in self.versions
        )


def recipe_of(runtime: Runtime) -> Recipe | None:
    """Today's recipe for an installed runtime. A team's own build has none."""
    if runtime.interpreter:
        return None
    versions = _versions(runtime)
    if runtime.name in BUNDLED:
        release = PINNED[runtime.name]
    else:
        release = versions.get(_WHEEL) or ".".join(runtime.tvm_version.split(".")[:2])
    return Recipe(release, torch="torch" in versions)


def is_outdated(runtime: Runtime) -> bool:
    recipe = recipe_of(runtime)
    return recipe is not None and not recipe.matches(runtime)


def matching_ffi(package: Path) -> str | None:
    """The pin of tvm-ffi that the ``tvm`` package in this folder was built with.

    The wheel declares that version as a lower bound only, and crashes with later ones.
    """
    for wheel in distributions(name=_WHEEL, path=[str(package.parent)]):
        for needed in map(Requirement, wheel.requires or ()):
            for bound in needed.specifier:
                if canonicalize_name(needed.name) == _FFI and bound.operator == ">=":
                    return f"{_FFI}=={bound.version}"
    return None


def has_wrong_ffi(runtime: Runtime) -> bool:
    """Whether an earlier tvmkb installed this runtime with a tvm-ffi that breaks it."""
    if not is_outdated(runtime):
        return False
    wanted = matching_ffi(Path(runtime.package))
    return wanted is not None and wanted != f"{_FFI}=={_versions(runtime).get(_FFI)}"


def _versions(runtime: Runtime) -> dict[str, str]:
    pairs = (pin.split("==", 1) for pin in runtime.pins)
    return {canonicalize_name(name): version for name, version in pairs}
