"""The verdict on an error that matches no template: cut off, reworded, related or unknown."""

from collections.abc import Sequence

from matcher.logs.signs import names_tvm
from matcher.logs.types import LoggedError
from matcher.ranking.candidates import (
    HIGHEST_SCORE,
    SHARES_WORDING,
    Candidate,
    by_wording,
    with_meaning,
)
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.choosing import CaseFit, choose, quote
from matcher.ranking.passages import Passages
from matcher.ranking.probability import Comparison, with_chances
from matcher.ranking.similar import worth_offering
from matcher.ranking.verdicts import Judgement, Neighbours, Ranked

# docs/accuracy.md says how these were chosen.
_RELATED = 0.42
_RELATED_BY_WORDING_ALONE = 0.36
_RELATED_BY_WORDS = 0.1
_WORTH_EMBEDDING = 0.25
_SAME_MEANING = 0.7


def judge_near(
    passages: Passages, index: CaseIndex, neighbours: Neighbours | None, version: str | None
) -> Judgement:
    """A claim if the message is a case's, cut off or reworded; else ``similar`` or ``unknown``."""
    candidates = by_wording(passages, index)
    if cut_off := [each for each in candidates if _is_cut_off(each)]:
        return choose(_fits(cut_off, "part of", index), version)

    if _is_another_programs(passages.error):
        return Judgement("unknown")

    candidates = Comparison(passages, index).shortlist(candidates)
    # An embedding costs more than the rest of a paste, so it is used only in doubtful cases.
    if neighbours and any(map(_is_in_doubt, candidates)):
        merged = with_meaning(candidates, passages, index, neighbours)
        candidates = with_chances([each for each in merged if each.measures])
    if reworded := [each for each in candidates if _is_reworded(each)]:
        return choose(_fits(reworded, "a rewording of", index), version)

    similar = worth_offering(candidates, passages, index, version)
    return Judgement("similar" if similar else "unknown", tuple(map(_ranked, similar)))


def related_cases(
    passages: Passages, index: CaseIndex, neighbours: Neighbours | None
) -> list[Ranked]:
    """Every case that resembles the text, however loosely, with no verdict."""
    candidates = Comparison(passages, index).shortlist(by_wording(passages, index))
    if neighbours:
        candidates = with_chances(with_meaning(candidates, passages, index, neighbours))
    return [_ranked(each) for each in candidates if _is_related(each)]


def _is_in_doubt(candidate: Candidate) -> bool:
    """Whether its meaning could make it likely, or show it to be a rewording."""
    reworded = candidate.score >= _RELATED_BY_WORDING_ALONE and not candidate.names_another_thing
    return reworded or candidate.chance >= _WORTH_EMBEDDING


def _is_another_programs(error: LoggedError) -> bool:
    """Whether it has a Python traceback, and nothing in it names TVM."""
    traced = any(not frame.native for frame in error.frames)
    return traced and not any(map(names_tvm, (error.type, error.context)))


def _is_related(candidate: Candidate) -> bool:
    least = _RELATED_BY_WORDING_ALONE if candidate.meaning is None else _RELATED
    held = max(candidate.measures.get(name, 0) for name in ("message", "phrases in prose"))
    return candidate.score >= least or held >= _RELATED_BY_WORDS


def _is_cut_off(candidate: Candidate) -> bool:
    """Whether the log has enough of the message to identify it, and no other text for the rest."""
    found = candidate.alignment
    if found is None or found.reworded or not candidate.cues.allow:
        return False
    if found.loses_name:
        # A message's last name is the one that most often identifies its fault.
        enough = 20 if found.keeps_name and found.keeps_end else 40
        return found.kept >= enough and found.share >= 0.3
    return found.kept >= 32 or (found.kept >= 20 and found.share >= 0.6)


def _is_reworded(candidate: Candidate) -> bool:
    """Whether most of a long message is there, with every name, and it means the same."""
    found = candidate.alignment
    if found is None or found.contradicted or found.loses_name or not candidate.cues.allow:
        return False
    if found.kept >= 30 and found.share >= 0.8:
        return True
    same_meaning = (candidate.meaning or 0) >= _SAME_MEANING and not found.gains_name
    return found.kept >= 24 and found.share >= 0.55 and same_meaning


def _fits(candidates: Sequence[Candidate], how: str, index: CaseIndex) -> list[CaseFit]:
    """The candidates that match the most letters of their message."""
    kept = {each.case: each.alignment.kept for each in candidates if each.alignment}
    fits = []
    for each in candidates:
        if kept[each.case] == max(kept.values()):
            why = (f"The message is {how} one of this case's: {quote(each.spelling)}",)
            general = index[each.case].is_general(each.spelling)
            fits.append(
                CaseFit(each.case, index[each.case], each.cues, HIGHEST_SCORE, why, general)
            )
    return fits


def _ranked(candidate: Candidate) -> Ranked:
    why = []
    if candidate.wording >= max(SHARES_WORDING, candidate.summary / 2):
        why.append(f"The message shares wording with {quote(candidate.spelling)}")
    elif candidate.summary >= SHARES_WORDING:
        why.append("The message shares wording with this case's title and summary.")
    if not why and candidate.measures:
        why.append("The error and the lines around it share rare words with this case's text.")
    if (candidate.meaning or 0) >= 0.5 or not why:
        why.append("The message is close in meaning to this case.")
    if candidate.cues.lacks_required:
        why.append("Other faults give such a message too, and the log shows no sign of this one.")
    return Ranked(candidate.case, round(HIGHEST_SCORE * candidate.chance, 3), tuple(why))
