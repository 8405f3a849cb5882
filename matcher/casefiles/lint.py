"""Lint checks for cases. Each check takes a case and yields its problems."""

import ast
import re
from collections.abc import Iterator

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from matcher.casefiles.schema import CaseContent
from matcher.casefiles.values import CODE, VALUE
from matcher.text.masking import VARIABLE
from matcher.text.normalising import squash
from matcher.text.templates import NAMED_VARIABLE, spellings

_LEAST_FIXED_LETTERS = 12
# Any part of TVM can fail to find a name or to call a function, so only the name tells the cause.
_ANY_NAME = re.compile(
    r"""(?:cannot[ ]find|could[ ]not[ ]find|no[ ]such|no|undefined|cannot[ ]import)[ ]
        (?:global[ ])?(?:function|symbol|module|variable|name)(?:[ ]in[ ]module|[ ]named)?
        \W*?(?:tvm\.)?<\*>\W*(?:from[ ]'tvm')?$
      | '(?:tvm|[^']*<\*>[^']*)'[ ](?:object[ ])?has[ ]no[ ]attribute[ ]'<\*>'
      | ^(?:in[ ])?function[ ](?:[\w.]+\.)?<\*>\S*[ ](?:expects|error[ ]while[ ]converting)
      | number[ ]of[ ]arguments[ ]when[ ]calling\W*?(?:[\w.]+\.)?<\*>\W*$""",
    re.IGNORECASE | re.VERBOSE,
)
_STEPS = {
    "imports a model": re.compile(r"from_(onnx|tflite|pytorch|keras|fx|exported_program)"),
    "builds": re.compile(r"build|compile|create_executor"),
    "tunes": re.compile(r"tune(_\w+)?"),
    "links a library": re.compile(r"export_library|create_shared|load_module"),
    "checks its result": re.compile(r"assert(_\w+)?"),
}


def problems(case: CaseContent) -> list[str]:
    """Everything that the checks below find, as sentences for the case's author."""
    checks = (
        messages_outside_affected,
        affected_after_the_fix,
        deciding_wildcards,
        general_without_question,
        proofs_that_skip_a_step,
        values_never_shown,
    )
    return [problem for check in checks for problem in check(case)]


def messages_outside_affected(case: CaseContent) -> Iterator[str]:
    """Messages that no affected release prints."""
    for message in case.messages:
        if not _overlap(case.affected, message.releases):
            yield (
                f"The message “{message.text}” is for releases {message.releases or 'of any age'}, "
                f"but the case affects {case.affected or 'any'}: no release is in both."
            )


def affected_after_the_fix(case: CaseContent) -> Iterator[str]:
    """A bug that is still claimed for releases which have its fix."""
    if case.fixed_in and _overlap(case.affected, f">={case.fixed_in}"):
        yield (
            f"The bug is fixed in {case.fixed_in}, but the case affects "
            f"{case.affected or 'every release'}. End the affected range before the fix, "
            "or leave out fixed_in if a part of the fault remains."
        )


def deciding_wildcards(case: CaseContent) -> Iterator[str]:
    """Messages whose variable part identifies the cause, when no cue identifies it."""
    if case.cues.requires or case.cues.decides:
        return
    for message in case.messages:
        if not message.general and any(map(_fits_any_cause, spellings(message.text))):
            yield (
                f"In the message “{message.text}”, the part that tells the cause is variable. "
                "Spell it out, add a cue that requires or decides, or mark the message general."
            )


def general_without_question(case: CaseContent) -> Iterator[str]:
    """General messages in a case that has no question to tell the causes apart."""
    for message in case.messages:
        if message.general and not case.question:
            yield (
                f"The message “{message.text}” is general, "
                "so the case needs a question that tells its cause from the others."
            )


def proofs_that_skip_a_step(case: CaseContent) -> Iterator[str]:
    """Fixes whose patch passes by doing less than the reproduction set out to do."""
    before = _parse(case.reproduction.code) if case.reproduction else None
    for fix in case.fixes:
        after = _parse(fix.patched) if fix.patched else None
        if before is None or after is None:
            continue
        patch = f"The patch of the fix “{fix.key}”"
        if lost := sorted(_steps(before) - _steps(after)):
            yield f"{patch} proves nothing: the script no longer {' or '.join(lost)}."
        elif _is_cut_short(before, after):
            yield f"{patch} proves nothing: it only deletes the end of the script."
        elif _handlers(after) > _handlers(before):
            yield f"{patch} proves nothing: it catches the error."


def values_never_shown(case: CaseContent) -> Iterator[str]:
    """Uses of ``<{name|fallback}>`` that cannot show the log's value, or have no fallback."""
    captured = {name for each in case.messages for name in NAMED_VARIABLE.findall(each.text)}
    for text in (case.summary, case.question, case.cause, *(fix.body for fix in case.fixes)):
        for value in VALUE.finditer(text):
            if value[1] not in captured:
                yield f"“{value[0]}” shows a value, but no message has <*{value[1]}> to capture it."
            elif not value[2].strip():
                yield f"“{value[0]}” needs words after a |, to show when there is no log."
            elif any(code.start() < value.start() < code.end() for code in CODE.finditer(text)):
                yield f"“{value[0]}” stands in code, where values are not shown."
    fixed = (text for fix in case.fixes for text in (fix.title, fix.cost, fix.basis))
    for text in (case.title, case.still_failing, *fixed):
        for value in VALUE.finditer(text):
            yield f"“{value[0]}” works only in the summary, question, cause or a fix's body."


def hides_the_name(spelling: str) -> bool:
    """Whether the message says that a name is missing or misused, but the name is variable."""
    return _ANY_NAME.search(spelling) is not None


def _overlap(one: str, other: str) -> bool:
    """Whether some release is in both ranges. If so, 0, a bound or the release above one is."""
    both, tried = SpecifierSet(one) & SpecifierSet(other), ["0"]
    for bound in both:
        major, minor, patch = (*Version(bound.version.removesuffix(".*")).release, 0, 0)[:3]
        tried += (
            f"{major}.{minor}.{patch}",
            f"{major}.{minor}.{patch + 1}",
            f"{major}.{minor + 1}",
        )
    return any(release in both for release in tried)


def _fits_any_cause(spelling: str) -> bool:
    if VARIABLE not in spelling:
        return False
    fixed = squash(spelling.replace(VARIABLE, ""))
    return len(fixed) < _LEAST_FIXED_LETTERS or hides_the_name(spelling)


def _parse(code: str) -> ast.Module | None:
    try:
        return ast.parse(code)
    except (SyntaxError, RecursionError, MemoryError):
        return None


def _steps(script: ast.Module) -> set[str]:
    """Which of the kinds of work in ``_STEPS`` a script does."""
    names = set()
    for node in ast.walk(script):
        match node:
            case ast.Assert():
                names.add("assert")
            case ast.Call(ast.Attribute(attr="export_library"), [ast.Constant(str(path)), *_]) if (
                path.endswith(".tar")
            ):
                pass  # An archive of objects is linked only when it is loaded.
            case ast.Call(ast.Attribute(attr=name) | ast.Name(id=name)):
                names.add(name)
    return {step for step, calls in _STEPS.items() if any(map(calls.fullmatch, names))}


def _is_cut_short(before: ast.Module, after: ast.Module) -> bool:
    old, new = ([ast.dump(statement) for statement in each.body] for each in (before, after))
    return len(new) < len(old) and new == old[: len(new)]


def _handlers(script: ast.Module) -> int:
    return sum(isinstance(node, ast.ExceptHandler) for node in ast.walk(script))
