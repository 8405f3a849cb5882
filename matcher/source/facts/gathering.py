"""All the facts about one error."""

from collections.abc import Iterator, Sequence

from matcher.source.facts.arguments import call_facts
from matcher.source.facts.caller import caller_of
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
from matcher.source.names.missing import Moved


def facts_about(
    subject: Subject, origins: Sequence[Origin] = (), moved: Moved | None = None
) -> tuple[Fact, ...]:
    """All the facts. ``origins`` and ``moved`` are what the index found for the same error."""
    caller = caller_of(subject.error)
    of_call = list(call_facts(subject, caller))
    facts = [
        *tolerance_facts(subject),
        *schedule_facts(subject),
        *member_facts(subject, caller, moved),
        *lookup_facts(subject, caller),
        *of_call,
        *operator_facts(subject),
        *registered_facts(subject),
        *(_name_facts(subject, moved) if moved else ()),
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
    facts = lookup_facts(subject, caller_of(subject.error))
    return any(fact.kind == "lookup" for fact in facts) or is_only_in_other_releases(subject)


def _name_facts(subject: Subject, moved: Moved) -> Iterator[Fact]:
    """The releases that have a Python name, and where it went."""
    table = subject.table
    for entry in table.look_up(moved.name, "python"):
        last = entry.spans[-1]
        text = f"TVM has `{entry.name}` {subject.when(entry)}."
        yield Fact("name", text, table.url(last.releases[-1], last.path))
        name = entry.name
        for move in moved.successors if moved.your_release not in ("has it", "too old") else ():
            successors = table.look_up(move.to, "python")
            if successors and (span := successors[0].span_in([move.release])):
                if move.basis == "members":
                    change = f"many members of `{name}` went to"
                else:
                    change = f"`{name}` {'gave' if move.sure else 'probably gave'} way to"
                text = f"In {short(move.release)}, {change} `{move.to}`."
                yield Fact("name", text, table.url(move.release, span.path))
            name = move.to
