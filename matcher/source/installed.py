"""An installed TVM as a release: its Python, and whatever C++ its package carries."""

from dataclasses import dataclass
from pathlib import Path

from matcher.releases import parse_release, release_name
from matcher.source.checkouts import FFI_FOLDER, Checkout
from matcher.source.extract.files import is_source
from matcher.source.extract.records import is_python

_NATIVE_FOLDERS = ("src", "include", "web")


@dataclass(frozen=True)
class Installed:
    checkout: Checkout
    files: dict[str, Path]
    """Each file on disk, by its path in TVM's repository."""


def read_installed(package: Path, tvm_version: str) -> Installed | None:
    """Read an installed TVM; None if its version string names no release."""
    number = parse_release(tvm_version)
    if number is None:
        return None
    paths = repository_paths(package, "") | repository_paths(package.parent / "tvm_ffi", FFI_FOLDER)
    ffi = next(package.parent.glob("apache_tvm_ffi-*.dist-info"), None)
    ffi_ref = "v" + ffi.stem.partition("-")[2] if ffi else ""
    name = f"{number.major}.{number.minor}.{number.micro}"
    if "dev" in tvm_version:
        release = Checkout(f"{number.major}.{number.minor}.dev0", "main", ffi_ref=ffi_ref)
    else:
        tag = tvm_version if release_name(tvm_version) and ".post" in tvm_version else name
        release = Checkout(name, f"v{tag}", ffi_ref=ffi_ref)
    return Installed(release, dict(sorted(paths.items())))


def repository_paths(package: Path, prefix: str = "") -> dict[str, Path]:
    paths = {}
    for file in package.rglob("*.*"):
        inner = file.relative_to(package).as_posix()
        if is_python(inner):
            path = f"python/{package.name}/{inner}"
        elif inner.partition("/")[0] in _NATIVE_FOLDERS:
            path = inner
        else:
            continue
        if is_source(path) and is_source(f"./{inner}") and file.is_file():
            paths[prefix + path] = file
    return paths
