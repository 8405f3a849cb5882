"""The state of a pasted text while the repairs turn it into a script."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps


@dataclass
class Paste:
    text: str
    asked_about: str = ""
    """The user's error message. A repair leaves alone what it complains of."""
    target: str | None = None
    """The target to build for, if the paste holds a program but no build."""
    notes: list[str] = field(default_factory=list)

    def edit(self, text: str, *notes: str) -> None:
        """Set the new text. Add the notes, unless only blank lines at its start or end changed."""
        if text.strip("\n") != self.text.strip("\n"):
            self.notes += notes
        self.text = text


Repair = Callable[[Paste], None]


def noted(note: str) -> Callable[[Callable[[str], str]], Repair]:
    """Make a repair of a function from text to text. The user sees the note if the text changes."""
    return lambda change: wraps(change)(lambda paste: paste.edit(change(paste.text), note))
