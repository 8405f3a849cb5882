"""Look up notes: the note for an error, or the notes that match a search."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from django.conf import settings

from matcher.answer import Explanation
from matcher.logs.types import LoggedError
from matcher.notes.explaining import explain
from matcher.notes.library import Library
from matcher.notes.reading import Note, Notes
from matcher.notes.search import NoteSearch
from matcher.source.messages.index import bundled_index
from matcher.source.messages.placing import Placing


def library() -> Library:
    return _library(settings.BUNDLED_NOTES)


def explanation_of(error: LoggedError, placing: Placing, site: str = "") -> Explanation | None:
    """The explanation of an error. ``site`` is the base URL for its link."""
    found = explain(library(), error, placing)
    return found and replace(found, url=site + found.url)


def search_notes(words: str = "", area: str = "", release: str = "") -> list[Note]:
    """The notes whose text, name or messages have all the words, or else most; the best first.

    ``area`` is a key of ``matcher.notes.areas.AREAS``, and ``release`` a version such as 0.19.
    """
    return _search(settings.BUNDLED_NOTES).find(words, area, release)


@cache
def _library(root: Path) -> Library:
    return Library(Notes(root), bundled_index())


@cache
def _search(root: Path) -> NoteSearch:
    return NoteSearch(_library(root))
