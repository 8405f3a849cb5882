"""Read case folders, naming the file and line of whatever is wrong."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from matcher.casefiles.schema import CaseFolder
from matcher.diffs import PatchError, apply_diff
from matcher.text.files import FileError, read_text

FORMATS = ("1", "2")
CASE_FILE = "case.yaml"
PROOF_FILE = "evidence.yaml"
REPRODUCTION_FILE = "repro.py"
FILES_FOLDER = "files"


def read_cases(root: Path) -> list[CaseFolder]:
    """Every case folder directly below ``root``, or ``root`` itself if it is one."""
    if (root / CASE_FILE).exists():
        return [read_case(root)]
    folders = (path for path in root.iterdir() if path.is_dir() and path.name[0] not in "._")
    return [read_case(folder) for folder in sorted(folders)]


def read_case(folder: Path) -> CaseFolder:
    case_file = _Yaml(folder / CASE_FILE)
    content = case_file.data
    if (version := content.pop("format", None)) not in FORMATS:
        reason = f"expected {' or '.join(FORMATS)}, found {version or 'nothing'}"
        raise case_file.error(["format"], reason)
    fields: dict[str, Any] = {"slug": folder.resolve().name, "content": content}
    outside_content = ("id", "aliases", "status", "folded_into")
    fields |= {key: content.pop(key) for key in outside_content if key in content}
    _add_code(folder, case_file)
    proof_file = _Yaml(folder / PROOF_FILE) if (folder / PROOF_FILE).exists() else None
    if proof_file:
        fields["proofs"] = proof_file.data.get("proofs", ())
    try:
        return CaseFolder(**fields)
    except ValidationError as error:
        problem = error.errors()[0]
        place = problem["loc"][problem["loc"][0] == "content" :]
        file = proof_file if proof_file and problem["loc"][0] == "proofs" else case_file
        raise file.error(place, problem["msg"]) from None


def _add_code(folder: Path, case_file: "_Yaml") -> None:
    """Put the reproduction, its files and each fix's patched source into the parsed YAML."""
    reproduction, fixes = case_file.data.get("reproduction"), case_file.data.get("fixes")
    if not isinstance(reproduction, dict):
        for stray in sorted([*folder.glob(REPRODUCTION_FILE), *_visible(folder, "*.diff")]):
            raise FileError(stray, 1, f"{CASE_FILE} has no 'reproduction' section")
        return
    reproduction["code"] = code = read_text(folder / REPRODUCTION_FILE)
    files = _visible(folder / FILES_FOLDER, "*")
    reproduction["files"] = {path.name: read_text(path) for path in files}
    if not isinstance(fixes, list):
        return
    by_key = {str(fix.get("key")): fix for fix in fixes if isinstance(fix, dict)}
    for path in _visible(folder, "*.diff"):
        if path.stem not in by_key:
            raise FileError(path, 1, f"no fix has the key {path.stem!r}")
        try:
            by_key[path.stem]["patched"] = apply_diff(code, read_text(path))
        except PatchError as error:
            raise FileError(path, error.line, str(error)) from None


def _visible(folder: Path, pattern: str) -> list[Path]:
    """A folder's files, without the metadata files that macOS and Windows add."""
    found = (path for path in folder.glob(pattern) if path.name not in ("Thumbs.db", "desktop.ini"))
    return sorted(path for path in found if not path.name.startswith("."))


class _Yaml:
    """A YAML mapping that remembers its lines. Scalars stay strings, so 0.20 is not 0.2."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = read_text(path)
        try:
            documents = yaml.compose_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            filled = [each for each in documents if not _is_null(each)]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise FileError(path, line, error.problem or "not valid YAML") from None
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position) + 1
            raise FileError(path, line, error.reason) from None
        if len(filled) > 1:
            raise FileError(path, filled[1].start_mark.line + 1, "a file holds one document")
        root = filled[0] if filled else None
        if not isinstance(root, yaml.MappingNode):
            raise FileError(path, 1, "expected 'key: value' lines")
        self._lines: dict[tuple[str | int, ...], int] = {(): 1}
        self._seen: set[int] = set()
        self.data: dict[str, Any] = self._build(root, ())

    def error(self, place: Sequence[str | int], reason: str) -> FileError:
        known = tuple(place)
        while known not in self._lines:
            known = known[:-1]
        name = ".".join(map(str, place))
        return FileError(self.path, self._lines[known], f"{name}: {reason}" if name else reason)

    def _build(self, node: yaml.Node, place: tuple[str | int, ...]) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if id(node) in self._seen or len(place) > 8:
            raise self.error(place, "YAML aliases and deep nesting are not supported")
        self._seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            items = (item for item in node.value if not _is_null(item))
            return [self._build(item, (*place, index)) for index, item in enumerate(items)]
        mapping = {}
        for key, value in node.value:
            name = str(key.value)
            self._lines[*place, name] = key.start_mark.line + 1
            if name in mapping:
                raise self.error((*place, name), "given twice")
            mapping[name] = None if _is_null(value) else self._build(value, (*place, name))
        return {name: value for name, value in mapping.items() if value is not None}


def _is_null(node: yaml.Node) -> bool:
    """Whether the node is YAML's null. A quoted "null" is a string."""
    is_plain = isinstance(node, yaml.ScalarNode) and not node.style
    return is_plain and node.value in ("", "~", "null", "Null", "NULL")
