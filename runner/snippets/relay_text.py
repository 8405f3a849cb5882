"""Repairs of Relay's text format."""

import json
import re

from runner.snippets.paste import Paste
from runner.snippets.relay_metadata import inline_attributes

HEADER = '#[version = "0.0.5"]'
_START = re.compile(r"^[ \t]*(def @[\w.]+ ?[(\[]|fn ?\((?=\s*[%)])|free_var %|type \w+.*\{)", re.M)
_TYPE = r"Tensor\[\([^()]*\), \w+\]"
_TARGET = re.compile(
    r"""\b[Tt]arget["']? ?[=:] ?["'`]?((?:llvm|cuda|opencl|vulkan|metal|rocm|c)\b"""
    r"(?: +-[\w-]+(?:=[\w+.-]+(?:,[\w+.-]+)*)?)*)"
)
_SCRIPT = '''\
import tvm
from tvm import relay

mod = relay.parse(
    """
{program}
"""
)
with tvm.transform.PassContext(opt_level=3):
    lib = relay.build(mod, target={target})
'''


def relay_text(paste: Paste) -> None:
    """Turns printed Relay, from ``v0.0.1`` on, into a script that builds it at ``opt_level=3``."""
    if _is_relay_text(paste.text):
        script, notes = _as_script(paste.text, paste.target)
        paste.edit(script, *notes)


def _is_relay_text(text: str) -> bool:
    start = _START.search(text)
    # Within a Python string it is part of a script; after a traceback it may be just a dump.
    return bool(start) and not re.search(
        r"(?m)\"\"\"|'''|^\s*import tvm", text[: start and start.start()]
    )


def _as_script(text: str, target: str | None) -> tuple[str, list[str]]:
    program, rest = _cut_out(text)
    notes = []
    if HEADER not in text:
        notes.append(f"Gave the Relay text the header `{HEADER}`.")
    for edit, note in (
        (_name_main, "Made the printed function the module's `@main`."),
        (_drop_attributes, "Dropped the attributes of `@main`, such as `Primitive=1`."),
        (_end_bindings, "Ended each binding with a semicolon."),
        (lambda old: inline_attributes(old, rest), "Wrote out the attributes kept in METADATA."),
    ):
        if (edited := edit(program)) != program:
            program = edited
            notes.append(note)
    if metadata := re.search(r"#\[metadata\]\s*(?=\{)", rest):
        program += f"\n#[metadata]\n{rest[metadata.end() : _closing(rest, metadata.end())]}"
    elif (edited := _constants_to_inputs(program)) != program:
        program = edited
        notes.append("Made inputs of the constants whose values were not printed.")
    if named := _TARGET.search(text):
        target = named[1]
    notes.append(
        f"Put the Relay text in a script that builds it for `{target or 'llvm'}` at opt_level 3"
        + ("." if target else ", as no target was given.")
    )
    script = _SCRIPT.format(
        program=f"{HEADER}\n{program}".replace("\\", "\\\\").replace('"""', '\\"\\"\\"'),
        target=json.dumps(target or "llvm"),
    )
    return script, notes


def _cut_out(text: str) -> tuple[str, str]:
    """The first run of definitions, and what follows it."""
    first = _START.search(text)
    assert first
    if first[1].startswith("free_var"):
        body, _, rest = text[first.start() :].partition("\n\n")
        return body.strip(), rest
    end = _closing(text, first.start())
    while (more := _START.search(text, end)) and not text[end : more.start()].strip():
        end = _closing(text, more.start())
    return text[first.start() : end].strip(), text[end:]


def _closing(text: str, start: int) -> int:
    depth = 0
    for brace in re.compile(r"[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    return len(text)


def _name_main(program: str) -> str:
    if program.startswith("free_var"):
        declaration = re.compile(r"^\s*free_var (%[^;\n]+);?\n", re.MULTILINE)
        inputs = ", ".join(declaration.findall(program))
        return f"def @main({inputs}) {{\n{declaration.sub('', program)}\n}}"
    if re.findall(r"def @([\w.]+)", program)[1:] or "def @main" in program:
        return program
    return re.sub(r"^(fn ?|def @[\w.]+ ?)\(", "def @main(", program)


def _drop_attributes(program: str) -> str:
    attribute = re.compile(r', (Primitive|hash|\w+_layout|layout|Compiler)=(\d+|"[^"]*")')
    return re.sub(r"def @main\([^{]*", lambda found: attribute.sub("", found[0]), program)


def _end_bindings(program: str) -> str:
    unended = r"(?m)^([ \t]*%\w+ = (?:(?!//)[^;{\n])*(?:\)|\*/|\.\d+))([ \t]*(?://.*)?)$"
    return re.sub(unended, r"\1;\2", program)


def _constants_to_inputs(program: str) -> str:
    constant = re.compile(rf"meta\[relay\.Constant\]\[(\d+)\] /\* ty=({_TYPE})[^*]*\*/")
    types = dict(constant.findall(program))
    signature = re.search(r"def @main\(([^{]*?)\)\s*(->[^{]*)?\{", program)
    if not types or not signature:
        return program
    inputs = [signature[1], *(f"%constant_{number}: {kind}" for number, kind in types.items())]
    program = (
        program[: signature.start(1)]
        + ", ".join(filter(None, inputs))
        + program[signature.end(1) :]
    )
    return constant.sub(r"%constant_\1", program)


def relay_headers(paste: Paste) -> None:
    """Gives Relay text within a script's strings the current header."""
    updated = re.sub(r"""(\"\"\"\s*|'''\s*)v0\.0\.[1-4]\b""", rf"\g<1>{HEADER}", paste.text)
    paste.edit(updated, f"Gave the Relay text the header `{HEADER}`.")
