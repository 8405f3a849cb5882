"""Choosing among the cases whose message is in the log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from matcher.ranking.message_match import CueReading
from matcher.ranking.profiles import Profile
from matcher.ranking.verdicts import Judgement, Ranked
from matcher.releases import describe_range, in_range, parse_release
from matcher.text.masking import VARIABLE

_MAX_QUOTE = 160
_MAX_LISTED = 8
MOST_SIMILAR = 3


@dataclass(frozen=True)
class CaseFit:
    """A case that could be the error's, and the reason to think so."""

    case: str
    profile: Profile
    cues: CueReading
    score: float
    why: tuple[str, ...]
    general: bool = False
    """The log has only messages of the case that other causes print too."""
    values: Mapping[str, str] = field(default_factory=dict)


def choose(fits: Sequence[CaseFit], version: str | None) -> Judgement:
    """Narrow cases that share a message by the user's TVM version, then by their cues.

    A case that is recorded only for other releases is never claimed: at most it is ``similar``.
    """
    current = [fit for fit in fits if affects(fit.profile, version) is not False]
    possible = current or list(fits)
    possible = [fit for fit in possible if fit.cues.deciding] or possible
    possible.sort(key=_likelihood, reverse=True)
    ranked = []
    for fit in possible[: _MAX_LISTED if current else MOST_SIMILAR]:
        why = list(fit.why)
        if fit.cues.deciding:
            why.append(f"The log shows {quote(fit.cues.deciding)}, which points to this cause.")
        elif fit.cues.required:
            why.append(f"The log also shows {quote(fit.cues.required)}, as this case does.")
        if affects(fit.profile, version) is False:
            releases = describe_range(fit.profile.affected)
            why.append(f"But it is recorded for other releases ({releases}) than TVM {version}.")
        elif len(current) < len(fits):
            why.append(f"Other causes of this message do not affect TVM {version}.")
        general = fit.general and not fit.cues.deciding
        if general or len(possible) > 1:
            why.append("Another cause gives the same message, and the log does not tell which.")
        ranked.append(Ranked(fit.case, round(fit.score, 3), tuple(why), fit.values, general))
    if not current:
        return Judgement("similar", tuple(ranked))
    certain = len(ranked) == 1 and not ranked[0].general
    return Judgement("known" if certain else "several", tuple(ranked))


def affects(profile: Profile, version: str | None) -> bool | None:
    """Whether the case can occur in this version; None if that cannot be told."""
    inside = in_range(version, profile.affected)
    release = parse_release(version)
    if inside is False and release and release.minor and "dev" in (version or ""):
        # A development build lies between two releases, and may behave like either.
        earlier = f"{release.major}.{release.minor - 1}"
        if any(in_range(f"{earlier}.{patch}", profile.affected) for patch in (0, 99)):
            return None
    return inside


def quote(text: str) -> str:
    words = " ".join(text.replace(VARIABLE, "…").split())
    return f"“{words if len(words) <= _MAX_QUOTE else words[:_MAX_QUOTE] + '…'}”"


def _likelihood(fit: CaseFit) -> tuple[float, bool, bool, bool, int, str]:
    # A case whose deciding cues are absent is less likely than a case that has no such cues.
    unmarked = bool(fit.profile.decides) and fit.cues.deciding is None
    required = fit.cues.required is not None
    score, profile = round(fit.score, 2), fit.profile
    return score, not fit.general, required, not unmarked, profile.reports, profile.about
