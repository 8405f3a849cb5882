"""Labelled logs, and how an answer to one is counted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from matcher.ranking.verdicts import Judgement
from matcher.text.files import FileError, read_json_lines


class _Line(BaseModel):
    log: str
    fault: str | None
    also: list[str] = []
    url: str = ""


@dataclass(frozen=True)
class LabelledLog:
    line: int
    log: str
    url: str
    fault: str | None
    """The right case's slug; None if no case should be claimed."""
    right: frozenset[str]
    """The ids of the cases that count as right."""

    def right_first(self, judgement: Judgement) -> bool:
        return any(each.case in self.right for each in judgement.ranked[:1])

    def wrongly_claimed(self, judgement: Judgement) -> bool:
        return judgement.claimed and self.right.isdisjoint(each.case for each in judgement.ranked)


def read_labelled(path: Path, ids: Mapping[str, str]) -> list[LabelledLog]:
    """``ids`` gives the case for each slug. A log whose fault has no case counts as missed."""
    samples = []
    for number, line in read_json_lines(path, _Line).items():
        right = frozenset(ids[slug] for slug in (line.fault, *line.also) if slug and slug in ids)
        samples.append(LabelledLog(number, line.log, line.url, line.fault, right))
    if not samples:
        raise FileError(path, 1, "the file holds no logs")
    return samples


@dataclass(frozen=True)
class Tally:
    logs: int
    with_case: int
    first: int
    """The right case is the first one shown."""
    confident: int
    """It is first, and the verdict is ``known`` or ``several``."""
    wrong: int
    """The verdict is ``known`` or ``several``, and no listed case is right."""
    several: tuple[int, ...]
    """How many cases each ``several`` listed."""

    @classmethod
    def of(cls, samples: Sequence[LabelledLog], judgements: Sequence[Judgement]) -> Self:
        pairs = list(zip(samples, judgements, strict=True))
        right = [found for sample, found in pairs if sample.fault and sample.right_first(found)]
        return cls(
            logs=len(pairs),
            with_case=sum(sample.fault is not None for sample in samples),
            first=len(right),
            confident=sum(found.claimed for found in right),
            wrong=sum(sample.wrongly_claimed(found) for sample, found in pairs),
            several=tuple(len(each.ranked) for each in judgements if each.verdict == "several"),
        )
