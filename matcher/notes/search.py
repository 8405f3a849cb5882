"""Full-text search over the notes, in SQLite's memory."""

import re
import sqlite3
import threading

from matcher.notes.areas import area_of
from matcher.notes.library import Library
from matcher.notes.reading import Note
from matcher.releases import series_of

_MOST_WORDS = 30
_MOST_LOOSE = 50
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SCHEMA = "CREATE VIRTUAL TABLE notes USING fts5(name, messages, text, content='', tokenize=porter)"
_QUERY = "SELECT rowid FROM notes WHERE notes MATCH ? ORDER BY bm25(notes, 3, 2, 1)"


class NoteSearch:
    def __init__(self, library: Library) -> None:
        self._notes = list(library.notes)
        self._series = [set(map(series_of, library.releases(note))) for note in self._notes]
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(_SCHEMA)
        self._database.executemany(
            "INSERT INTO notes (rowid, name, messages, text) VALUES (?, ?, ?, ?)",
            (
                (
                    number,
                    f"{note.address} {_HUMP.sub(' ', note.function)}",
                    " ".join(site.printed for site in library.sites(note)),
                    note.whole_text,
                )
                for number, note in enumerate(self._notes)
            ),
        )

    def find(self, words: str = "", area: str = "", release: str = "") -> list[Note]:
        """Search the notes. With no search words, list them in the order of TVM's files."""
        series = series_of(release)

        def kept(numbers: list[int]) -> list[Note]:
            notes = (self._notes[n] for n in numbers if not release or series in self._series[n])
            return [note for note in notes if area in ("", area_of(note.path))]

        if not words.strip():
            return kept(list(range(len(self._notes))))
        terms = [f'"{word}"' for word in _WORD.findall(words)[:_MOST_WORDS]] or ['""']
        return (
            kept(self._match(" ".join(terms)))
            or (kept(self._match(" OR ".join(terms)))[:_MOST_LOOSE])
        )

    def _match(self, query: str) -> list[int]:
        with self._lock:
            return [number for (number,) in self._database.execute(_QUERY, [query])]
