"""All the facts about one error."""

from collections.abc import Iterator, Sequence

from matcher.source.facts.arguments import call_facts
from matcher.source.facts.checks import check_facts
from matcher.source.facts.fact import Fact, Subject, short
from matcher.source.facts.frames import crash_facts
from matcher.source.facts.linking import linking_facts
from matcher.source.facts.lookups import lookup_facts
from matcher.source.facts.members import member_facts
from matcher.source.facts.operators import operator_facts
from matcher.source.facts.registered import is_only_in_other_releases, registered_facts
from matcher.source.facts.schedules import schedule_facts
from matcher.source.facts.signatures import signature_facts
from matcher.source.facts.tolerances import tolerance_facts
from matcher.source.messages.clues import Clues
from matcher.source.messages.origin import Origin


def facts_about(subject: Subject, origins: Sequence[Origin] = ()) -> tuple[Fact, ...]:
    """All the facts. ``origins`` are what the index found for the same error."""
    of_call = list(call_facts(subject))
    facts = [
        *tolerance_facts(subject),
        *schedule_facts(subject),
        *member_facts(subject),
        *lookup_facts(subject),
        *of_call,
        *operator_facts(subject),
        *registered_facts(subject),
        *_name_facts(subject),
        *signature_facts(subject, is_shown=bool(of_call)),
        *linking_facts(subject),
        *crash_facts(subject),
    ]
    is_decoded = any(fact.kind == "argument" for fact in of_call)
    if (
        " vs. " in subject.error.message
        and not is_decoded
        and (origins or not Clues.of(subject.error).in_other_library)
    ):
        facts += check_facts(subject, origins)
    return tuple(facts)


def blames_the_name(subject: Subject) -> bool:
    """Whether the error is about a name that is misspelt, or that only other releases have."""
    facts = lookup_facts(subject)
    return any(fact.kind == "lookup" for fact in facts) or is_only_in_other_releases(subject)


def _name_facts(subject: Subject) -> Iterator[Fact]:
    """The releases that have a Python name, and where it went."""
    table, moved = subject.table, subject.moved
    if moved is None or (entry := table.python(moved.name)) is None:
        return
    name, last = entry.name, entry.spans[-1]
    text = f"TVM has `{name}` {subject.when(entry)}."
    yield Fact("name", text, table.url(last.releases[-1], last.path))
    for move in moved.successors if moved.your_release not in ("has it", "too old") else ():
        if (successor := table.python(move.to)) and (span := successor.span_in([move.release])):
            if move.basis == "members":
                change = f"many members of `{name}` went to"
            else:
                change = f"`{name}` {'gave' if move.sure else 'probably gave'} way to"
            text = f"In {short(move.release)}, {change} `{move.to}`."
            yield Fact("name", text, table.url(move.release, span.path))
        name = move.to
