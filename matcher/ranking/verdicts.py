"""What the matcher concludes about one error."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["known", "several", "similar", "unknown"]

Neighbours = Callable[[str], Mapping[str, float]]
"""For a signature, the cases nearest to it in meaning, each with its cosine similarity."""


@dataclass(frozen=True)
class Ranked:
    """A case that is offered for an error, with the reasons in whole sentences."""

    case: str
    score: float
    why: tuple[str, ...]
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What each ``<*name>`` of the case's message stands for, in the log's own spelling."""
    general: bool = False
    """Other causes print the message too, and no cue in the log points to this one."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    ranked: tuple[Ranked, ...] = ()
    """Best first."""
    ruled_out: tuple[str, ...] = ()
    """If none is claimed: the cases that have the error's message, but that the log contradicts."""
    doubted: bool = False
    """One case has the message, but is only ``similar``: the facts point to another cause."""

    @property
    def claimed(self) -> bool:
        return self.verdict in ("known", "several")


@dataclass(frozen=True)
class Signals:
    """The evidence to use. Evaluation turns each off to see what it contributes."""

    templates: bool = True
    lexical: bool = True
    embeddings: bool = True
    cues: bool = True
    version: bool = True
