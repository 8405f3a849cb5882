"""A call that Python refused: the release that changed the function, and what it takes now."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from matcher.source.facts.fact import Fact, Subject, during, short
from matcher.source.names.table import NameRecord, Span

_MOST_FUNCTIONS = 2
REFUSAL = re.compile(
    r"(?P<function>(?:\w+\.)?\w+)\(\) (?:got an unexpected keyword argument \W?(?P<keyword>\w+)"
    r"|missing \d+ required [\w-]+ arguments?: \W?(?P<missing>\w+)"
    r"|takes (?:from \d+ to )?\d+ positional arguments? but (?P<given>\d{1,3}) )"
)


@dataclass(frozen=True)
class _Version:
    """A function as some releases have it."""

    name: str
    span: Span

    @property
    def parameters(self) -> list[str]:
        return self.span.detail.split(", ") if self.span.detail else []

    def accepts(self, refusal: re.Match[str]) -> bool:
        """Whether its parameters allow the call that Python refused."""
        if keyword := refusal["keyword"]:
            return keyword in self.parameters or f"{keyword}=" in self.parameters
        if refusal["missing"]:
            return refusal["missing"] not in self.parameters
        starred = [at for at, each in enumerate(self.parameters) if each.startswith("*")]
        if starred and re.match(r"\*\w", self.parameters[starred[0]]):
            return True
        return int(refusal["given"]) <= (starred[0] if starred else len(self.parameters))


def signature_facts(subject: Subject, is_shown: bool = False) -> Iterator[Fact]:
    """Facts on a rejected call, but only if at most two of TVM's functions fit the error.

    If another fact shows the signature (``is_shown``), only a keyword's history is given.
    """
    found = REFUSAL.search(subject.error.message[:600])
    if found is None or (is_shown and not found["keyword"]):
        return
    if keyword := found["keyword"]:
        then, never = f"takes `{keyword}`", f"has no parameter `{keyword}` in any release"
    elif missing := found["missing"]:
        then, never = f"does not require `{missing}`", f"requires `{missing}` in every release"
    else:
        then, never = "takes that many positional arguments", "never took that many by position"
    histories, named = _histories(subject, found["function"])
    facts = []
    for history in histories:
        accepting = [version for version in history if version.accepts(found)]
        # With **kwargs, a function neither names a keyword nor refuses it.
        refusing = [
            v for v in history if v not in accepting and not (keyword and "**" in v.span.detail)
        ]
        if possible := set(subject.user_releases):
            refusing = [v for v in refusing if possible.intersection(v.span.releases)]
        if refusing and accepting:
            when = during([name for version in accepting for name in version.span.releases])
            change = _change(history[: history.index(refusing[-1]) + 1], accepting)
            facts.append(_fact(subject, refusing[-1], f"{then} {when}{change}"))
        elif refusing and named and len(histories) == 1 and not is_shown:
            facts.append(_fact(subject, refusing[-1], never))
    if len(facts) <= _MOST_FUNCTIONS:
        yield from facts


def _change(history: Sequence[_Version], accepting: Sequence[_Version]) -> str:
    """Names the last release that made the function refuse a call that it had accepted."""
    changes = [new for old, new in pairwise(history) if old in accepting and new not in accepting]
    return f"; {short(changes[-1].span.releases[0])} changed that" if changes else ""


def _fact(subject: Subject, now: _Version, claim: str) -> Fact:
    release = subject.release_among(now.span.releases)
    shown = [f"{p}…" if p.endswith("=") else p for p in now.parameters if p not in ("self", "cls")]
    name = now.name.removesuffix(".__init__")
    text = f"`{name}` {claim}. In {short(release)} it takes `({', '.join(shown)})`."
    return Fact("signature", text, subject.table.proof(now.span))


def _histories(subject: Subject, function: str) -> tuple[list[list[_Version]], bool]:
    """Each function of this name through the releases, and whether the log says which it is."""
    table, context = subject.table, subject.error.context
    is_constructor = function.endswith("__init__")
    calls = set(re.findall(r"(?<![\w.])([\w.]{1,200})\(", context))
    if function == "__init__":  # Before Python 3.10, only the quoted call names the class.
        classes = {call.rpartition(".")[2] for call in calls}
        tails = [f"{name}.__init__" for name in sorted(classes) if name[:1].isupper()]
    else:
        tails = [function]
    entries = [entry for tail in tails for entry in table.ending_in(tail, "signature")]
    called = {tail.split(".")[-2 if is_constructor else -1] for tail in tails}
    dotted = [call for call in calls if "." in call and call.rpartition(".")[2] in called]
    files = {
        span.path
        for call in dotted
        for entry in table.look_up(call, "python") + table.look_up(f"tvm.{call}", "python")
        for span in entry.spans
    }
    histories = _joined(entries, table.releases)
    named = [
        history
        for history in histories
        if any(v.span.path in files and (is_constructor or not _owner(v.name)) for v in history)
    ]
    return (named, True) if files else (histories, False)


def _owner(name: str) -> str:
    """A method's class; empty for a function."""
    parent = name.split(".")[-2]
    return parent if parent.lstrip("_")[:1].isupper() else ""


def _joined(entries: Sequence[NameRecord], releases: Sequence[str]) -> list[list[_Version]]:
    """Joins a function that a release dropped to the one of its name that the release added."""
    ending, starting = defaultdict(list), defaultdict(list)
    for entry in entries:
        ending[_owner(entry.name), releases.index(entry.releases[-1]) + 1].append(entry)
        starting[_owner(entry.name), releases.index(entry.releases[0])].append(entry)
    following = {
        old[0].name: starting[key][0]
        for key, old in ending.items()
        if len(old) == len(starting[key]) == 1 and _alike(old[0], starting[key][0])
    }
    histories = []
    for first in (entry for entry in entries if entry not in following.values()):
        chain = [first]
        while chain[-1].name in following:
            chain.append(following[chain[-1].name])
        histories.append([_Version(entry.name, span) for entry in chain for span in entry.spans])
    return histories


def _alike(old: NameRecord, new: NameRecord) -> bool:
    before, after = (set(re.findall(r"\w+", s.detail)) for s in (old.spans[-1], new.spans[0]))
    return 2 * len(before & after) >= len(before | after)
