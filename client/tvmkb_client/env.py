"""`tvmkb env`: check a Python environment against what its TVM needs, without importing TVM."""

import argparse
import shutil
from collections.abc import Iterator

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from matcher.neighbours.table import NAMES, bounds_on
from tvmkb_client.installation import Installation, Unreadable, inspect
from tvmkb_client.terminal import say

_PROBLEM, _WARNING = "Problem", "Warning"
Remark = tuple[str, str]


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="tvmkb env",
        description="Check the versions around your TVM. Nothing is sent, and TVM is not imported.",
        epilog="The exit code is 1 for a problem, and 2 if the environment cannot be read.",
    )
    parser.add_argument(
        "--python",
        default=shutil.which("python") or shutil.which("python3") or "python",
        help="the interpreter to check (default: the one on PATH)",
    )
    python = parser.parse_args(argv).python
    try:
        found = inspect(python)
    except Unreadable as error:
        parser.error(str(error))
    remarks = sorted([*_about_copies(found), *_about_ffi(found), *_about_neighbours(found)])
    versions = (f"{NAMES[name]} {found.versions[name]}" for name in NAMES if name in found.versions)
    say(f"Environment of {python}")
    if found.copies:
        say(f"TVM {found.tvm_version or '(release unknown)'} in {found.copies[0]}")
    say(", ".join(versions))
    for level, text in remarks:
        say(f"\n{level}: {text}")
    if not remarks:
        say("\nNo known problem.")
    return int(any(level == _PROBLEM for level, _ in remarks))


def _about_copies(found: Installation) -> Iterator[Remark]:
    if not found.copies:
        advice = "Activate the environment that has it, or name its interpreter with --python."
        yield _PROBLEM, f"This Python has no package named tvm. {advice}"
        return
    first, *hidden = found.copies
    if not any((first / part).exists() for part in ("runtime", "_ffi")):
        yield (
            _PROBLEM,
            f"{first} is not Apache TVM, but `import tvm` finds it. Remove or rename it.",
        )
    for other in hidden:
        advice = "Uninstall one, or take it off PYTHONPATH."
        yield _PROBLEM, f"Two copies of TVM: {first} hides {other}. {advice}"
    if len(found.owners) > 1:
        names = " and ".join(f"{each.name} {each.version}" for each in found.owners)
        advice = "Uninstall them all, and then install one."
        yield _PROBLEM, f"Two copies of TVM: {names} write to the same folder. {advice}"
    if not found.tvm_version:
        yield _WARNING, "This TVM's release is unknown, so its neighbours were not checked."


def _about_ffi(found: Installation) -> Iterator[Remark]:
    if found.uses_ffi and "apache-tvm-ffi" not in found.versions:
        advice = "In a source tree, run: python -m pip install ./3rdparty/tvm-ffi"
        yield _PROBLEM, f"This TVM needs apache-tvm-ffi, which is not installed. {advice}"


def _about_neighbours(found: Installation) -> Iterator[Remark]:
    judged = set() if "apache-tvm-ffi" in found.versions else {"apache-tvm-ffi"}
    for name in NAMES if found.tvm_version else ():
        version = found.versions.get(name, "")
        for bound in bounds_on(name, found.tvm_version):
            # Skip tvm-ffi bounds for a source tree, which has its own, and build bounds for a
            # wheel.
            is_irrelevant = (
                name == "apache-tvm-ffi" if found.is_source_tree else bound.kind == "build"
            )
            if bound.refuses(version) and not is_irrelevant:
                judged.add(name)
                text = f"You have {NAMES[name]} {version}. {bound}\n  Fix: {bound.pin}"
                yield _PROBLEM if bound.kind == "use" else _WARNING, f"{text}\n  {bound.source}"
    for owner in found.owners[:1]:
        for wanted in _requirements(owner.requires or []):
            name = canonicalize_name(wanted.name)
            has = found.versions.get(name)
            if name not in judged and not (has and wanted.specifier.contains(has, True)):
                text = f"{owner.name} requires {wanted}, and you have {has or 'none'}."
                yield _PROBLEM, f'{text}\n  Fix: python -m pip install "{wanted}"'


def _requirements(lines: list[str]) -> Iterator[Requirement]:
    """The requirements that apply on every platform, without any extra."""
    for line in lines:
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            continue
        if requirement.marker is None:
            yield requirement
