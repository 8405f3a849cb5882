"""A report's record, and the files that hold one record on each line."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

from matcher.text.files import read_json_lines
from matcher.text.links import thread_key

State = Literal["unknown", "open", "closed", "answered", "fixed"]
STATES: tuple[State, ...] = get_args(State)
"""From the one that tells a reader least to the one that tells most."""
LONGEST_ERROR = 1000
MOST_FRAMES = 10

_LINK = r"https?://[!-~]{1,990}"
_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Record(BaseModel):
    """One thread about one error. docs/reports.md describes the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    url: str = Field(pattern=rf"^{_LINK}$")
    title: _Text = Field(min_length=1, max_length=300)
    year: int | None = Field(default=None, ge=1990, le=2200)
    error: _Text = Field(min_length=1, max_length=LONGEST_ERROR)
    frames: tuple[Annotated[_Text, Field(max_length=300)], ...] = Field(
        default=(), max_length=MOST_FRAMES
    )
    """Innermost first, each as ``file.py:function`` or as a C++ name."""
    tvm_version: _Text = Field(default="", max_length=40)
    state: State = "unknown"
    resolution: _Text = Field(default="", max_length=1000)
    fix_url: str = Field(default="", pattern=rf"^(?:{_LINK})?$")
    fixed_in: _Text = Field(default="", max_length=40)
    reviewed: bool = True
    """False if it was made from a service's fields, and nobody has read the thread."""

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if not self.key:
            raise ValueError("url is not a web address")
        return self

    @property
    def key(self) -> str:
        """The same for every record of one thread."""
        return thread_key(self.url)


def combine(reviewed: Record, synced: Record) -> Record:
    """Merge a reviewed record with a synced one. The synced outcome wins only if it tells more."""
    year = reviewed.year or synced.year
    if reviewed.fix_url == synced.fix_url and not reviewed.fixed_in:
        reviewed = reviewed.model_copy(update={"fixed_in": synced.fixed_in})
    if STATES.index(synced.state) <= STATES.index(reviewed.state):
        return reviewed.model_copy(update={"year": year})
    outcome: dict[str, object] = {"state": synced.state, "reviewed": False, "year": year}
    if synced.fix_url and synced.fix_url != reviewed.fix_url:
        outcome |= {"fix_url": synced.fix_url, "fixed_in": synced.fixed_in}
    return reviewed.model_copy(update=outcome)


def read_records(path: Path) -> list[Record]:
    """The records of a file, or of each ``.jsonl`` file in a folder. Raises FileError."""
    files = sorted(path.glob("[!.]*.jsonl")) if path.is_dir() else [path]
    return [record for file in files for record in read_json_lines(file, Record).values()]


def write_records(records: Iterable[Record], path: Path) -> None:
    path.write_text("".join(f"{record.model_dump_json()}\n" for record in records), "utf-8")
