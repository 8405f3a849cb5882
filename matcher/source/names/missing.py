"""Explains an ``AttributeError`` or ``ImportError`` on one of TVM's names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from matcher.logs.types import LoggedError
from matcher.releases import in_words, meant_by, release_named
from matcher.source.names.dotted import is_under
from matcher.source.names.table import Move, NameRecord, Table

_QUOTE = r"""['"`‘’“”]?"""
_MODULE = r"(?P<module>(?:tvm|topi|nnvm|vta)(?:\.\w+)*)(?![\w-])"
_FORMS = tuple(
    re.compile(form.replace("'", _QUOTE))
    for form in (
        rf"(?:^|module )'{_MODULE}' has no attribute '(?P<name>\w+)",
        rf"cannot import name '(?P<name>\w+)' from (?:partially initialized module )?'{_MODULE}",
        rf"No module named '{_MODULE}",
    )
)
# Before Python 3.7, only the quoted source line names the module.
_NAME_ALONE = re.compile(rf"cannot import name {_QUOTE}(\w+){_QUOTE}\s*$")
_LONGEST_NAME = 200

Standing = Literal["has it", "too old", "too new", "lacks it", ""]


@dataclass(frozen=True)
class Moved:
    name: str
    releases: tuple[str, ...]
    """The indexed releases that have the name; none if it is unknown to them all."""
    releases_in_words: str
    dropped: str
    """The first indexed release after the last that has it."""
    successors: tuple[Move, ...]
    """Each move in turn, as far as the user's release; none if no successor was found."""
    successor_dropped: str
    """The release that dropped the last successor in its turn, with nothing in its place."""
    your_release: Standing
    is_module: bool
    namesakes: tuple[str, ...]
    """For an unknown name, other modules' members that are called the same."""


def missing_name(error: LoggedError) -> str | None:
    """The dotted name that Python could not find."""
    message = error.message[: 2 * _LONGEST_NAME]
    if "attribute" not in message and "name" not in message:
        return None
    for form in _FORMS:
        if found := form.search(message):
            dotted = ".".join(filter(None, [found["module"], found.groupdict().get("name")]))
            return dotted if dotted != "tvm" else None
    if alone := _NAME_ALONE.search(message):
        statement = re.compile(
            rf"from {_MODULE} import [^\n]{{0,200}}\b{alone[1]}\b[^\n]*\n.*Error"
        )
        if found := statement.search(error.context):
            return f"{found['module']}.{alone[1]}"
    return None


def moved_name(error: LoggedError, version: str | None, table: Table) -> Moved | None:
    """For a TVM name that Python cannot find: the releases that have it, and where it went."""
    dotted = missing_name(error)
    if dotted is None:
        return None
    indexed = table.releases
    user_releases = meant_by(version, indexed)
    module, _, leaf = dotted.rpartition(".")
    name, parent = table.python(dotted), table.python(module)
    alike = [] if name else table.ending_in(leaf, "python")
    alike.sort(key=lambda each: (each.name.count("."), -len(each.releases), each.name))
    # A name can be renamed in the same release in which its module moves.
    renamed = (
        each
        for each in alike
        if each.move and not each.is_module and each.move.to.rpartition(".")[0] == module
    )
    name = name or next(renamed, None)
    if name is None:
        if parent is None or parent.is_dynamic:
            return None  # The source cannot tell.
        usable = [each for each in alike if not user_releases or user_releases[0] in each.releases]
        below = [each for each in usable if is_under(each.name, module)]
        namesakes = tuple(each.name for each in (below or usable)[:3])
        return Moved(dotted, (), "", "", (), "", "", False, namesakes)
    successors, dropped = _follow(name, table, user_releases[0] if user_releases else None)
    return Moved(
        name=name.name,
        releases=name.releases,
        releases_in_words=in_words(name.releases, indexed),
        dropped=_dropped(name, indexed),
        successors=successors,
        successor_dropped=dropped,
        your_release=_standing(name, user_releases),
        is_module=name.is_module,
        namesakes=(),
    )


def _follow(name: NameRecord, table: Table, until: str | None) -> tuple[tuple[Move, ...], str]:
    """A name's moves up to a release, and the release that removed its last successor."""
    moves: list[Move] = []
    while name.move and name.move not in moves and (successor := table.python(name.move.to)):
        moves.append(name.move)
        name = successor
        if until in name.releases:
            return tuple(moves), ""
    return tuple(moves), _dropped(name, table.releases) if moves else ""


def _dropped(name: NameRecord, indexed: Sequence[str]) -> str:
    later = indexed[indexed.index(name.releases[-1]) + 1 :]
    return later[0] if later else ""


def _standing(name: NameRecord, user_releases: Sequence[str]) -> Standing:
    having = [user in name.releases for user in user_releases]
    if not user_releases or any(having) != all(having):  # A development build, around the change.
        return ""
    if having[0]:
        return "has it"
    if release_named(user_releases[0]) < release_named(name.releases[0]):
        return "too old"
    return (
        "too new"
        if release_named(user_releases[0]) > release_named(name.releases[-1])
        else "lacks it"
    )
