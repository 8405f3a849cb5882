"""Look up an error in the index of TVM's source."""

from collections.abc import Collection
from dataclasses import dataclass

from kb.origins import stored
from matcher.logs.types import LoggedError
from matcher.source.facts.fact import Fact, Subject
from matcher.source.facts.frames import frame_origin, is_pythons_own
from matcher.source.facts.gathering import facts_about
from matcher.source.interface.interface import interface_of, releases
from matcher.source.messages.index import bundled_index
from matcher.source.messages.origin import Origin, describe
from matcher.source.messages.placing import Placing, place_error
from matcher.source.names.missing import Moved
from matcher.source.names.table import bundled


@dataclass(frozen=True)
class FromSource:
    origins: tuple[Origin, ...] = ()
    moved: Moved | None = None
    facts: tuple[Fact, ...] = ()


def from_source(
    error: LoggedError,
    tvm_version: str | None,
    cited: Collection[str] = (),
    placing: Placing | None = None,
) -> FromSource:
    """An error's origins and facts.

    ``cited`` holds the links of matching reports and their fixes.
    """
    subject = Subject(error, tvm_version)
    origins = describe(placing or placed(error, tvm_version), cited)
    if not origins and is_pythons_own(error) and (frame := frame_origin(subject)):
        origins = (frame,)
    return FromSource(origins, subject.moved, facts_about(subject, origins))


def placed(error: LoggedError, tvm_version: str | None) -> Placing:
    """Find where an error was raised, in the bundled index and in the site's own.

    The site's index wins if it matches the message at least as well. Both are needed: a clone of
    TVM lacks tvm-ffi, and the bundled index lacks a fork's messages.
    """
    found = place_error(bundled_index(), error, tvm_version)
    if own := stored.own_index():
        options = [place_error(own, error, tvm_version), found]
        return max(options, key=lambda p: (p.score, len(p.claims), p.index.has_history))
    return found


def has_full_index() -> bool:
    """Whether a clone of TVM is indexed, which adds excerpts and leads."""
    return stored.fullest_index() is stored.own_index()


def warm() -> None:
    """Load the indexes and the table before a fork, so that the workers share their memory."""
    for index in filter(None, (stored.own_index(), bundled_index())):
        index.catalog.resembling("build")
    bundled_index().functions.called("build")
    bundled().ending_in("build")
    for release in (releases()[0], releases()[-1]):
        interface_of(release)
