"""A case as it would be if its author had never seen one log's wording."""

from collections.abc import Sequence
from dataclasses import replace

from matcher.logs.types import LoggedError
from matcher.ranking.message_match import find_hit
from matcher.ranking.passages import Passages, Section
from matcher.ranking.profiles import Profile
from matcher.text.normalising import NormalisedText, plain
from matcher.text.templates import TemplatePattern, compile_template

_REACH = 600


def struck(profile: Profile, errors: Sequence[LoggedError]) -> Profile:
    """Without the messages that the errors meet, the samples that hold one, and quotes of one."""
    logged = [Passages(error) for error in errors]
    met = [
        template
        for template in profile.templates
        if any(
            find_hit(pattern, profile, passages, section)
            for pattern in compile_template(template)
            for passages in logged
            for section in Section
        )
    ]
    patterns = [pattern for template in met for pattern in compile_template(template)]
    return replace(
        profile,
        templates=tuple(template for template in profile.templates if template not in met),
        about=_without(profile.about, patterns),
        prose=_without(profile.prose, patterns),
        samples=tuple(text for text in profile.samples if _without(text, patterns) == plain(text)),
    )


def _without(text: str, patterns: Sequence[TemplatePattern]) -> str:
    letters = NormalisedText(text)
    for pattern in patterns:
        if spans := pattern.find(letters, _REACH):
            starts, ends = (0, *(end for _, end in spans)), (*(at for at, _ in spans), len(letters))
            return _without(" ".join(map(letters.around, starts, ends)), patterns)
    return plain(text)
