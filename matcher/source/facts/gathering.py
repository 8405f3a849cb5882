"""All the facts about one error."""

from collections.abc import Sequence

from matcher.source.facts.arguments import call_facts
from matcher.source.facts.checks import check_facts
from matcher.source.facts.fact import Fact, Subject
from matcher.source.facts.frames import crash_facts
from matcher.source.facts.linking import linking_facts
from matcher.source.facts.lookups import lookup_facts
from matcher.source.facts.members import member_facts
from matcher.source.facts.names import name_facts
from matcher.source.facts.operators import operator_facts
from matcher.source.facts.registered import is_only_in_other_releases, registered_facts
from matcher.source.facts.schedules import schedule_facts
from matcher.source.facts.signatures import signature_facts
from matcher.source.facts.tolerances import tolerance_facts
from matcher.source.messages.clues import Clues
from matcher.source.messages.origin import Origin


def facts_about(subject: Subject, origins: Sequence[Origin] = ()) -> tuple[Fact, ...]:
    """All the facts. ``origins`` are what the index found for the same error."""
    of_call, of_member = list(call_facts(subject)), list(member_facts(subject))
    facts = [
        *tolerance_facts(subject),
        *schedule_facts(subject),
        *of_member,
        *lookup_facts(subject),
        *of_call,
        *operator_facts(subject),
        *registered_facts(subject),
        *name_facts(subject, has_advice=bool(of_member)),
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
