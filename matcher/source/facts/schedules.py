"""A ScheduleError: the blocks and loops that its numbered marks stand for."""

import re
from collections.abc import Iterator

from matcher.source.facts.fact import Fact, Subject, listed, quoted
from matcher.source.facts.nearest import nearest

_MARK = r"(?:s_tir|tirx?)\.(?:S?Block|For)#\d{1,3}"
_BLOCK = re.compile(r'T\.s?block\("([^"\n]{0,99})"')
_LOOP = re.compile(r"for (\w+) in (?:range|T\.\w+)\(")
_NOT_FOUND = re.compile(r"Cannot find a block with the name: (\S{1,99})")
_MOST_SHOWN = 8
_PRINTER = "src/{}/schedule/error.cc"


def schedule_facts(subject: Subject) -> Iterator[Fact]:
    message, context = subject.error.message[:2000], subject.error.context
    if "The IR with diagnostic is" not in context:
        return
    folder = "s_tir" if subject.interface.resolve("s_tir") else "tir"
    url = subject.source_url(_PRINTER.format(folder))
    marks = list(dict.fromkeys(re.findall(_MARK, message)))[:_MOST_SHOWN]
    named = {mark: thing for mark in marks if (thing := _marked(context, mark))}
    if named:
        text = listed([f"`{mark.partition('.')[2]}` is {thing}" for mark, thing in named.items()])
        yield Fact("schedule", f"In this message, {text}.{_remedy(message, named)}", url)
    elif missing := _NOT_FOUND.search(message):
        blocks = [name for name in dict.fromkeys(_BLOCK.findall(context)) if name != "root"]
        if shown := blocks if len(blocks) <= _MOST_SHOWN else nearest(missing[1], blocks):
            which = "blocks are" if shown is blocks else "nearest blocks are"
            yield Fact("schedule", f"The function's {which} {listed([*map(quoted, shown)])}.", url)


def _marked(context: str, mark: str) -> str:
    """The printed IR has the mark as a comment above its statement."""
    found = re.search(rf"(?m)^ *# {re.escape(mark)}\n(.*)", context)
    if found is None:
        return ""
    if block := _BLOCK.search(found[1]):
        return f"the block {quoted(block[1])}"
    if loop := _LOOP.search(found[1]):
        inside = _BLOCK.search(context, found.end())
        return f"the loop `{loop[1]}`" + (f" above the block {quoted(inside[1])}" if inside else "")
    return ""


def _remedy(message: str, named: dict[str, str]) -> str:
    """A sentence on what to do, for the errors whose own message does not say."""
    blocks = listed([thing.removeprefix("the block ") for thing in named.values()])
    if "requires all the consumer(s)" in message:
        return f" The block that you move is read by {blocks}. Move those under the loop first."
    if "requires all the producer(s)" in message:
        return f" The block that you move reads {blocks}. Each must be under that loop first."
    if "is an output block" in message and "'compute-at'" in message:
        return " To move it under a loop of its producer, use `reverse_compute_at`."
    return ""
