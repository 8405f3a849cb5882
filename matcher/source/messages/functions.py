"""The functions that raise or log a message, each followed through moves and renamings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename
from typing import NamedTuple

Address = tuple[str, str]
"""A file's path, and the name of a function in it. The file's top level has an empty name."""

_SHARE_FOR_RENAMING = 0.5
_DIALECT = re.compile(r"relay|relax|nnvm")


class Function(NamedTuple):
    path: str
    name: str
    releases: tuple[str, ...]
    sites: tuple[int, ...]
    """Every site that it held, in any release."""
    successor: Address | None
    """Where it went, if it is no longer here."""

    @property
    def address(self) -> Address:
        return self.path, self.name


def short_name(function: str) -> str:
    """A function's name without its class or namespace."""
    return function.rpartition("::")[2].rpartition(".")[2]


class Functions:
    def __init__(self, functions: Iterable[Function]) -> None:
        self.at = {function.address: function for function in functions}
        self.in_file: dict[str, list[Function]] = {}
        self._earlier: dict[Address, Function] = {}
        self._by_name: dict[str, list[Function]] = {}
        self._by_class: dict[str, list[Function]] = {}
        self._by_file_name: dict[str, list[str]] = {}
        for function in self.at.values():
            self.in_file.setdefault(function.path, []).append(function)
            self._by_name.setdefault(short_name(function.name), []).append(function)
            self._by_class.setdefault(function.name.rpartition("::")[0], []).append(function)
            if function.successor:
                self._earlier[function.successor] = function
        for path in self.in_file:
            self._by_file_name.setdefault(basename(path), []).append(path)

    def history(self, address: Address) -> list[Function]:
        """The function, then its later addresses in turn, then its earlier ones."""
        found = [self.at[address]] if address in self.at else []
        while found and (successor := found[-1].successor):
            found.append(self.at[successor])
        while (earlier := self._earlier.get(address)) and earlier not in found:
            found.append(earlier)
            address = earlier.address
        return found

    def file_history(self, path: str) -> list[str]:
        """The file, then each file that took most of its functions."""
        paths = [path]
        while functions := self.in_file.get(paths[-1]):
            went = Counter(each.successor[0] for each in functions if each.successor)
            stayed = sum(not each.successor for each in functions)
            later = [(to, count) for to, count in went.most_common() if to not in paths]
            if not later or 2 * later[0][1] < stayed:
                break
            paths.append(later[0][0])
        return paths

    def called(self, name: str) -> list[Function]:
        """The functions that have this name, in any class."""
        return self._by_name.get(short_name(name), [])

    def members_of(self, class_name: str) -> list[Function]:
        return self._by_class.get(class_name, [])

    def files_named(self, name: str) -> list[str]:
        return self._by_file_name.get(name, [])


class FunctionLineage:
    """Follows each function through the releases, which are added oldest first."""

    def __init__(self) -> None:
        self._releases: dict[Address, list[str]] = defaultdict(list)
        self._sites: dict[Address, set[int]] = defaultdict(set)
        self._successors: dict[Address, Address] = {}
        self._previous: Mapping[Address, set[int]] = {}

    def add(
        self, release: str, held: Mapping[Address, set[int]], reworded: Mapping[int, int]
    ) -> None:
        """Add a release.

        ``held`` gives each function's sites, and ``reworded`` the new number of a changed site.
        """
        gone = {
            address: {reworded.get(site, site) for site in sites}
            for address, sites in self._previous.items()
            if address not in held
        }
        new = {address: sites for address, sites in held.items() if address not in self._previous}
        self._successors.update(_successions(gone, new))
        for address, sites in held.items():
            self._successors.pop(address, None)
            self._releases[address].append(release)
            self._sites[address] |= sites
        self._previous = held

    def all(self) -> list[Function]:
        return [
            Function(*at, tuple(names), tuple(sorted(self._sites[at])), self._successors.get(at))
            for at, names in sorted(self._releases.items())
        ]


def _successions(
    gone: Mapping[Address, set[int]], new: Mapping[Address, set[int]]
) -> Iterator[tuple[Address, Address]]:
    """Pairs each function that a release dropped with the one new function that is most like it."""
    holders, namesakes = defaultdict(list), defaultdict(list)
    for address, sites in new.items():
        namesakes[_name_and_file(address)].append(address)
        for site in sites:
            holders[site].append(address)
    for address, sites in gone.items():
        same = namesakes[_name_and_file(address)]
        likeness = {}
        for other in {*same, *(holder for site in sites for holder in holders[site])}:
            share = len(sites & new[other]) / max(len(sites), len(new[other]), 1)
            same_name = short_name(other[1]) == short_name(address[1])
            if same_name or share >= _SHARE_FOR_RENAMING:
                likeness[other] = (other[1] == address[1], same_name, share, other in same)
        best = [other for other in likeness if likeness[other] == max(likeness.values())]
        if len(best) == 1:
            yield address, best[0]


def _name_and_file(address: Address) -> tuple[str, ...]:
    """A key for finding a moved function.

    It includes the dialect, since Relay and Relax have different code under the same names.
    """
    path, name = address
    return name, basename(path), *_DIALECT.findall(path)[:1]
