"""The bundled cases, read once for all tests."""

from functools import cache
from pathlib import Path

from matcher.casefiles.reading import read_cases
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile


@cache
def bundled_cases():
    return tuple(read_cases(Path(__file__).parents[1] / "fixtures" / "cases"))


@cache
def bundled_matcher():
    """A matcher over the published ones, by their slugs, with no embeddings."""
    published = (each for each in bundled_cases() if each.status == "published")
    return Matcher(CaseIndex({each.slug: Profile.of(each.content) for each in published}))
