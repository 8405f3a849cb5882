"""What a draft still lacks, in the editor's own words."""

from typing import Any

from pydantic import ValidationError

from kb.curation import forms
from matcher.casefiles.schema import CaseContent
from runner.fixes.registry import check

_SLUG = "must be lower-case words and digits, joined by hyphens"
_LINK = "must be an address that starts with https:// or http://, with no spaces"
_SHAPES = {
    "key": _SLUG,
    "targets": _SLUG,
    "url": _LINK,
    "source": _LINK,
    "fixed_in": "must be a release, such as 0.7 or 0.7.0",
    "[key]": "must be a plain file name, with no folder or space",
}


def problems(data: dict[str, Any]) -> list[str]:
    """The problems that must be fixed before this data can be published."""
    try:
        content = CaseContent.model_validate(data)
    except ValidationError as error:
        return [_describe(each) for each in error.errors() if not _is_follow_on(each, data)]
    found = []
    for fix in content.fixes:
        try:
            if fix.rewrite:
                check(fix.rewrite.name, fix.rewrite.params)
        except ValueError as error:
            found.append(f"Fix {fix.key}: {error}")
    return found


def _is_follow_on(problem: Any, data: dict[str, Any]) -> bool:
    """Whether the problem goes away with another one, as a missing summary does with a cause."""
    match problem["type"], problem["loc"]:
        case "missing", ("summary",):
            return "cause" not in data
        case "missing", ("fixes", number, "title"):
            return "body" not in data["fixes"][number]
    return bool(problem["type"] == "too_short")


def _describe(problem: Any) -> str:
    """One of pydantic's errors, in the editor's own words."""
    place, limits = problem["loc"], problem.get("ctx", {})
    names = [part for part in place if isinstance(part, str)]
    match problem["type"]:
        case "missing":
            reason = "is missing"
        case "too_long" | "string_too_long":
            length = len(problem["input"].strip())
            reason = f"has {length} characters, and can have {limits['max_length']} at most"
        case "string_pattern_mismatch":
            reason = _SHAPES[names[-1]]
        case "literal_error":
            reason = f"must be one of {limits['expected']}"
        case _ if names[-1:] in (["affected"], ["releases"]):
            reason = "is not valid: write a range of releases, such as >=0.7,<0.20"
        case _:
            reason = f"is not valid: {limits.get('error', problem['msg'])}"
    subject = forms.name_of(part for part in place if part != "[key]")
    return f"{subject or 'The case'} {reason}."
