"""Write case folders that ``reading`` reads back unchanged."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from matcher.casefiles.reading import (
    CASE_FILE,
    FILES_FOLDER,
    FORMATS,
    PROOF_FILE,
    REPRODUCTION_FILE,
)
from matcher.casefiles.schema import CaseFolder, Proof
from matcher.diffs import make_diff


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = '"' if "\x85" in data else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def write_case(case: CaseFolder, root: Path) -> Path:
    """Write a case as the new folder ``root/<slug>``."""
    folder = root / case.slug
    folder.mkdir(parents=True)
    data = case.model_dump(mode="json", exclude_defaults=True, exclude={"slug", "proofs"})
    content = data.pop("content")
    if reproduction := case.content.reproduction:
        (folder / REPRODUCTION_FILE).write_text(content["reproduction"].pop("code"), "utf-8")
        for name, text in content["reproduction"].pop("files", {}).items():
            (folder / FILES_FOLDER).mkdir(exist_ok=True)
            (folder / FILES_FOLDER / name).write_text(text, "utf-8")
        for fix in content["fixes"]:
            if fix.get("patched", reproduction.code) != reproduction.code:
                diff = make_diff(reproduction.code, fix.pop("patched"), REPRODUCTION_FILE)
                (folder / f"{fix['key']}.diff").write_text(diff, "utf-8")
    _dump({"format": int(FORMATS[-1]), **data, **content}, folder / CASE_FILE)
    write_proofs(case.proofs, folder)
    return folder


def write_proofs(proofs: Iterable[Proof], folder: Path) -> None:
    records = [proof.model_dump(mode="json") for proof in proofs]
    if records:
        _dump({"proofs": records}, folder / PROOF_FILE)
    else:
        (folder / PROOF_FILE).unlink(missing_ok=True)


def _dump(data: dict[str, Any], path: Path) -> None:
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    path.write_text(text, "utf-8")
