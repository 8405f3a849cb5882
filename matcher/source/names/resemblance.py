"""Find the definition that replaced one that a release dropped.

Docstrings repeat one another, so resemblance alone proves little. A successor must also be new, and
resemble no other old definition more: ``relay.add`` has not become ``relax.add``, since both
existed together. If its name is new, it must also be in a module that received the rest of the old
module.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from matcher.source.names.dotted import leaf, leaf_words, parent
from matcher.source.names.namespaces import Target
from matcher.source.names.table import Basis

_ALIKE_WITH_SAME_NAME = 0.3
_ALIKE_WITH_LONGER_NAME = 0.2
_ALIKE_WITH_NEW_NAME = 0.55
_CLEAR_MARGIN = 0.15
_FEWEST_TRAITS = 8


def extends(new: str, old: str) -> bool:
    """One more word in the name, as from ``Module`` to ``IRModule``."""
    before, after = (leaf_words(name) for name in (old, new))
    return len(after) == len(before) + 1 and bool(before) and set(before) <= set(after)


def successors(old: Iterable[Target], new: Iterable[Target]) -> dict[str, tuple[str, Basis]]:
    """Map the home of each removed definition to the home of its successor."""
    before = {target.home: target for target in old if not target.is_module}
    after = {target.home: target for target in new if not target.is_module}
    gone = [target for home, target in before.items() if home not in after]
    arrived = [target for home, target in after.items() if home not in before]
    moved = _namesakes(before.values(), {target.home for target in gone}, arrived)
    destinations = defaultdict(set)
    for source, destination in moved.items():
        destinations[parent(source)].add(parent(destination))

    siblings = defaultdict(list)
    for home, target in before.items():
        siblings[parent(home)].append(target)
    taken = set(moved.values())
    pairs = [
        (_closeness(one, other), one.home, other.home)
        for one, others in _neighbours(gone, arrived, destinations)
        for other in others
        if one.home not in moved and other.home not in taken and _same_thing(one, other)
        if not _rivalled(one, other, siblings[parent(one.home)])
    ]
    found: dict[str, tuple[str, Basis]] = {old: (new, "same name") for old, new in moved.items()}
    for _, source, destination in sorted(pairs, reverse=True):
        if source not in found and destination not in taken:
            basis: Basis = (
                "same name" if leaf(source) == leaf(destination) else "similar definition"
            )
            found[source] = destination, basis
            taken.add(destination)
    return found


def _namesakes(before: Iterable[Target], gone: set[str], arrived: list[Target]) -> dict[str, str]:
    by_leaf = defaultdict(list)
    for target in before:
        by_leaf[leaf(target.home)].append(target)
    pairs = []
    for new in arrived:
        scored = [(_closeness(old, new), old) for old in by_leaf.get(leaf(new.home), ())]
        best = max((closeness for closeness, _ in scored), default=0)
        for closeness, old in scored:
            # tvm-ffi is outside the repository, so only the name of its definitions is known.
            unread = new.home.startswith("tvm_ffi") and "ffi" in old.home
            alike = unread or _likeness(old, new) >= _ALIKE_WITH_SAME_NAME
            if old.home in gone and closeness == best and alike:
                pairs.append((closeness, old.home, new.home))
    return {old: new for _, old, new in sorted(pairs)}


def _neighbours(
    gone: list[Target], arrived: list[Target], destinations: dict[str, set[str]]
) -> Iterable[tuple[Target, list[Target]]]:
    """Pair each removed definition with its possible successors.

    These are new in a module that took other names from the old module, or has the same name.
    """
    by_module = defaultdict(list)
    for target in arrived:
        by_module[parent(target.home)].append(target)
    by_name = defaultdict(list)
    for module in by_module:
        by_name[leaf(module)].append(module)
    for old in gone:
        modules = destinations[parent(old.home)].union(by_name[leaf(parent(old.home))])
        yield old, [new for module in sorted(modules) for new in by_module[module]]


def _same_thing(old: Target, new: Target) -> bool:
    if leaf(old.home) == leaf(new.home):
        return not (old.traits and new.traits)  # A variable has nothing but its name.
    if len(_words(old.traits)) < _FEWEST_TRAITS:
        return False
    if leaf(old.home)[0].isupper() != leaf(new.home)[0].isupper():
        return False
    likeness = _likeness(old, new)
    if likeness >= _ALIKE_WITH_NEW_NAME:
        return True
    return likeness >= _ALIKE_WITH_LONGER_NAME and extends(new.home, old.home)


def _rivalled(old: Target, new: Target, siblings: list[Target]) -> bool:
    """Whether a sibling of the old definition resembles the new one as much.

    If the old and new names share no word, the old definition must win by a clear margin.
    """
    words = [{word.lower() for word in leaf_words(each.home)} for each in (old, new)]
    margin = 0 if words[0] & words[1] else _CLEAR_MARGIN
    bar = _likeness(old, new) - margin
    return bool(old.traits) and any(_likeness(each, new) > bar for each in siblings if each != old)


def _likeness(one: Target, other: Target) -> float:
    ours, theirs = _words(one.traits), _words(other.traits)
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared) if shared else 0


def _closeness(old: Target, new: Target) -> float:
    shared = set(old.home.split(".")) & set(new.home.split("."))
    return _likeness(old, new) + 0.05 * len(shared)


@lru_cache(maxsize=8192)
def _words(traits: str) -> frozenset[str]:
    return frozenset(traits.split())
