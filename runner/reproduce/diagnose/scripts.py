"""The programs in ``jailed`` as sources and files for a jail, and what they hand back."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from runner.reproduce.diagnose.findings import Node
from runner.reproduce.diagnose.jailed.forking import FINDINGS
from runner.sandbox.execution import Execution

SUBJECT = "tvmkb_subject.py"
HANDED_BACK = ("tvmkb-*",)
_OWN_IMPORT = re.compile(r"^from (?:\.\w+|__future__) import (?:\([^)]*\)|.*)\n+", re.MULTILINE)
_FOLDER = Path(__file__).with_name("jailed")
FILES = {f"tvmkb_jailed/{path.name}": path for path in _FOLDER.glob("*.py")}


class JailReport(BaseModel):
    """What a program in the jail reported. It is as untrusted as the snippet that it ran."""

    invalid: str = ""
    reference: str = ""
    unchecked: str = ""
    inputs: str = ""
    problem: str = ""
    nodes: tuple[Node, ...] = ()
    total: int = 0
    kept: int = 0
    shareable: bool = False
    out_of_time: bool = False
    passes: tuple[str, ...] = ()
    ir: str = ""
    frames: tuple[str, ...] = ()
    lines: tuple[int, ...] = ()
    source: str = ""


def calling(program: str, *arguments: object) -> str:
    return f"from tvmkb_jailed import {program}\n{program}.main(*{arguments!r})\n"


def report_of(execution: Execution) -> JailReport | None:
    try:
        return JailReport.model_validate_json(
            execution.files[FINDINGS][:1_000_000].replace(b"\\u0000", b"")
        )
    except (KeyError, ValidationError):
        return None


def models_in(names: Sequence[str]) -> list[str]:
    return [name for name in names if name.lower().endswith(".onnx")]


def inputs_in(names: Sequence[str]) -> list[str]:
    return sorted(name for name in names if name.lower().endswith((".npz", ".npy", ".pb")))


def model_script(names: Sequence[str]) -> str:
    """A script, for any release, that checks the first model among these files."""
    parts = [(_FOLDER / f"{name}.py").read_text() for name in ("made_up", "reference", "run_model")]
    return "\n\n".join([*(_OWN_IMPORT.sub("", part) for part in parts), _last_line(names)])


def is_model_script(source: str, names: Sequence[str]) -> bool:
    """Whether the source is our script for a model.

    Only its end is compared, since a stored run may hold the script of an older tvmkb.
    """
    return bool(models_in(names)) and "def check(" in source and source.endswith(_last_line(names))


def _last_line(names: Sequence[str]) -> str:
    return f"check({models_in(names)[0]!r}, {inputs_in(names)!r})\n"
