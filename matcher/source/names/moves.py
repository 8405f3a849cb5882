"""Where the Python names that a release removed went."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from matcher.source.extract.exports import Exports
from matcher.source.extract.records import module_name
from matcher.source.names.dotted import leaf, parent
from matcher.source.names.namespaces import Namespaces, Target
from matcher.source.names.resemblance import extends, successors
from matcher.source.names.table import Basis, Move

_SHARE_OF_MEMBERS = 0.4


class Moves:
    """Takes releases oldest first, and finds the last move of each name that is gone."""

    def __init__(self) -> None:
        self.last: dict[str, Move] = {}
        self.dynamic: set[str] = set()
        """The modules that have, in some release, members that the source does not spell out."""
        self._previous: dict[str, Target] = {}
        self._advice: dict[str, str] = {}

    def add(self, release: str, files: Mapping[str, Exports]) -> dict[str, Target]:
        """Takes the next release's modules by path, and returns its names."""
        namespaces = Namespaces(files)
        names = namespaces.names()
        self.dynamic |= namespaces.dynamic
        self.last = {dotted: move for dotted, move in self.last.items() if dotted not in names}
        changes = _Changes(self._previous, names, namespaces.gateways)
        for dotted, (to, basis) in changes.moves(self._advice).items():
            self.last[dotted] = Move(release, to, basis)
        self._previous = names
        self._advice = {
            f"{module_name(path)}.{function}": advice
            for path, exports in files.items()
            for function, advice in exports.deprecations
        }
        return names


class _Changes:
    """The changes from one release to the next, in the names that users write."""

    def __init__(self, old: dict[str, Target], new: dict[str, Target], gateways: set[str]) -> None:
        self._old, self._new = old, new
        self._gone = {dotted: target for dotted, target in old.items() if dotted not in new}
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for dotted, target in new.items():
            if dotted == target.home or parent(dotted) in gateways:
                self._spellings[target.home].append(dotted)
        self._unread: dict[str, list[str]] = defaultdict(list)
        self._arrived_modules: dict[str, list[str]] = defaultdict(list)
        for dotted in sorted(new.keys() - old.keys()):
            if new[dotted].home not in new:
                self._unread[parent(dotted)].append(dotted)
            elif new[dotted].is_module and new[dotted].home == dotted:
                self._arrived_modules[leaf(dotted)].append(dotted)
        self._successors = successors(old.values(), new.values())

    def moves(self, advice: dict[str, str]) -> dict[str, tuple[str, Basis]]:
        """Where each removed name went.

        ``advice`` is what the old release's deprecation warnings recommend, by home.
        """
        moves: dict[str, tuple[str, Basis]] = {}
        members = defaultdict(list)
        for dotted, target in self._gone.items():
            if not target.is_module and not leaf(dotted).startswith("_"):
                members[parent(dotted)].append(target)
        for dotted, target in self._gone.items():
            home, basis = self._new_home(target)
            advised = self._advised(advice.get(target.home, ""), target)
            if advised and (basis == "similar definition" or home not in self._spellings):
                moves[dotted] = advised, "deprecation"
            elif spellings := self._spellings.get(home):
                moves[dotted] = min(spellings, key=lambda new: _awkwardness(new, dotted)), basis
            elif target.is_module:
                # What a module merely imports for its own use stays where it was.
                own = [each for each in members[dotted] if each.home.startswith(target.home)]
                theirs = own or members[dotted]
                if module := self._where_they_went(dotted, theirs) or self._twin(dotted, theirs):
                    moves[dotted] = module, "members"
            elif len(longer := self._longer_names(dotted)) == 1:
                moves[dotted] = longer[0], "similar name"
        return moves

    def _new_home(self, target: Target) -> tuple[str, Basis]:
        return self._successors.get(target.home, (target.home, "same definition"))

    def _advised(self, advice: str, target: Target) -> str | None:
        """The replacement that a deprecation warning names.

        The warning may name only a module, and the same release may remove what it names.
        """
        known = self._new.get(advice) or self._old.get(advice)
        if known and known.is_module:
            advice = f"{advice}.{leaf(target.home)}"
            known = self._new.get(advice) or self._old.get(advice)
        return advice if known and known.home != target.home else None

    def _twin(self, module: str, members: list[Target]) -> str | None:
        """A new module with the same name and many of the same member names, even if rewritten."""
        for new in self._arrived_modules.get(leaf(module), ()):
            kept = sum(f"{new}.{leaf(member.home)}" in self._new for member in members)
            if kept >= max(_SHARE_OF_MEMBERS * len(members), 2):
                return new
        return None

    def _longer_names(self, dotted: str) -> list[str]:
        """New names in the same module that extend the old name.

        This is for definitions that the index cannot read, as in tvm-ffi.
        """
        return [new for new in self._unread[parent(dotted)] if extends(new, dotted)]

    def _where_they_went(self, module: str, members: list[Target]) -> str | None:
        votes: Counter[str] = Counter()
        for member in members:
            votes.update(
                {parent(new) for new in self._spellings.get(self._new_home(member)[0], ())}
            )
        del votes["tvm"]  # The top package re-exports names from everywhere.
        most = max(votes.values(), default=0)
        if most < max(_SHARE_OF_MEMBERS * len(members), min(2, len(members)), 1):
            return None
        near = [name for name, count in votes.items() if count >= 0.7 * most]
        return min(near, key=lambda new: (leaf(new) != leaf(module), _awkwardness(new, module)))


def _awkwardness(new: str, old: str) -> tuple[bool, bool, int, int, str]:
    """A sort key for spellings of a name: public first, then short, then similar to the old one."""
    parts = new.split(".")
    private = any(part.startswith("_") for part in parts[:-1])
    return private, parts[0] != "tvm", len(parts), -len(set(parts) & set(old.split("."))), new
