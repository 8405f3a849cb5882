"""TVM's releases: their order, the release of a user's version, and sets of them.

A development build is numbered for the release that it leads to, and counts as that release:
``0.9.dev369`` is 0.9. It may still lack what was new in 0.9, so a claim about the source that it
was built from must hold for every release that ``meant_by`` gives.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

MajorMinor = tuple[int, int]
_NUMBER = re.compile(r"(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3})(?!\d))?")
_TAG = re.compile(r"v?(\d+(?:\.\d+)+)(?:[-+_.]?([A-Za-z0-9][\w.-]*))?")
_PREVIEW = re.compile(r"(?i)(?:^|[^a-z])(?:rc|dev|alpha|beta|pre|a|b)(?![a-z])")


class Release(Version):
    """A release of TVM. Releases are ordered as Python's packages are."""

    @property
    def series(self) -> int:
        """major.minor as one number: equal for patch releases, and 1 higher for the next."""
        return self.major * 1000 + self.minor

    @property
    def short(self) -> str:
        """The release as people write it: 0.19.0 is "0.19", and 0.11.1 stays "0.11.1"."""
        return str(self).removesuffix(".0") if len(self.release) > 2 else str(self)


def parse_release(text: str | None) -> Release | None:
    """The release that a version string belongs to: ``0.9.dev369+g2426`` is 0.9."""
    found = _NUMBER.search(text or "")
    return Release(found.group()) if found else None


@lru_cache(maxsize=256)
def series_of(version: str | None) -> int:
    """The ``series`` of a version string's release; 0 if it names none."""
    release = parse_release(version)
    return release.series if release else 0


@cache
def release_named(name: str) -> Release:
    """The release with a name that ``release_name`` gave, or the main branch's ``0.27.dev0``."""
    return Release(name)


def is_tip(name: str) -> bool:
    """Whether a name stands for the main branch or a development build, and not for a release."""
    return release_named(name).is_devrelease


def release_name(tag: str) -> str | None:
    """The version of a release tag. Release candidates and development tags have none."""
    found = _TAG.fullmatch(tag)
    if found is None or _PREVIEW.search(found[2] or ""):
        return None
    number, suffix = found.groups()
    if suffix:
        number += ("." if re.fullmatch(r"post\d+", suffix) else "+") + suffix  # A fork's own tag.
    try:
        return str(Release(number))
    except InvalidVersion:
        return None


def meant_by(version: str | None, known: Sequence[str]) -> tuple[str, ...]:
    """The known releases that a user's version can stand for, the closest first."""
    return _meant_by(version[:40], tuple(known)) if version else ()


@lru_cache(maxsize=256)
def _meant_by(version: str, known: tuple[str, ...]) -> tuple[str, ...]:
    release = parse_release(version)
    if release is None:
        return ()
    same = [name for name in known if release_named(name).series == release.series]
    same.sort(key=lambda n: (n != version, is_tip(n), release_named(n).micro != release.micro))
    if "dev" in version:
        same += [name for name in known if release_named(name).series == release.series - 1][-1:]
    return tuple(same)


def in_range(version: str | None, releases: str) -> bool | None:
    """Whether a version lies in a range; None if either is unknown."""
    release = parse_release(version)
    if release is None or not releases:
        return None
    return release in SpecifierSet(releases)


def describe_range(releases: str) -> str:
    """A range in words: ``>=0.7,<0.20`` reads "from 0.7, before 0.20"."""
    words = {">=": "from ", ">": "after ", "<": "before ", "<=": "up to ", "!=": "except "}
    parts = sorted(SpecifierSet(releases), key=lambda part: Release(part.version.rstrip(".*")))
    return ", ".join(words.get(part.operator, "") + part.version for part in parts)


def runs(names: Collection[str], known: Sequence[str]) -> list[list[str]]:
    """Groups releases that follow one another, with no other between them."""
    groups: list[list[str]] = []
    previous = None
    for name in known:
        if name not in names and is_tip(name):
            continue
        if name in names:
            if groups and groups[-1][-1] == previous and _adjacent(groups[-1][-1], name):
                groups[-1].append(name)
            else:
                groups.append([name])
        previous = name
    return groups


@cache
def _adjacent(earlier: str, later: str) -> bool:
    old, new = release_named(earlier), release_named(later)
    return new.minor - old.minor <= 1 if old.major == new.major else new.minor == 0


def in_words(names: Collection[str], known: Sequence[str]) -> str:
    """A set of releases as text, such as "0.5, 0.7.0 to 0.19.0"."""
    groups = runs(names, known)
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in groups)


def as_range(names: Collection[str], known: Sequence[str]) -> str:
    """The range as a case states it, such as ``>=0.7,<0.20``; open where the known releases end.

    Empty if the known releases have a gap, as those of the installed runtimes do.
    """
    series = sorted({release_named(name).release[:2] for name in names})
    every = sorted({release_named(name).release[:2] for name in known})
    if not series or len(runs(known, known)) > 1:
        return ""
    first, last = series[0], series[-1]
    parts = [f">={first[0]}.{first[1]}"]
    if last != every[-1]:
        parts.append(f"<{last[0]}.{last[1] + 1}")
    parts += [f"!={a}.{b}.*" for a, b in every if first < (a, b) < last and (a, b) not in series]
    return ",".join(parts)
