"""This process's copy of the index, checked against the database on every use."""

from functools import partial

from django.db import connection

from kb.fresh import Fresh
from kb.search.embedder import Model, current_model
from kb.search.models import Entry, Space
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.embedding import ModelUnavailable
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile
from matcher.text.masking import SIGNATURE_VERSION

NEIGHBOURS = 40

_STATE = """SELECT (SELECT coalesce(max(id), 0) FROM search_entry), space.id, space.dimensions
    FROM (SELECT) one LEFT JOIN search_space space
    ON space.ready AND space.model = %s AND space.signature_version = %s"""


def _read_index() -> CaseIndex:
    rows = Entry.objects.filter(profile__isnull=False).order_by("pk").values_list("case", "profile")
    return CaseIndex({str(case): Profile.from_json(data) for case, data in rows if data})


case_index = Fresh(_read_index)


def current_matcher() -> Matcher:
    """A matcher that knows every change committed so far. It costs one query."""
    model = current_model()
    with connection.cursor() as cursor:
        cursor.execute(_STATE, [model.identity if model else "", SIGNATURE_VERSION])
        last_entry, space_id, dimensions = cursor.fetchone()
    index = case_index.get(last_entry)
    if model is None or space_id is None:
        return Matcher(index)
    space = Space(pk=space_id, dimensions=dimensions)
    return Matcher(index, partial(_neighbours, model, space))


def _neighbours(model: Model, space: Space, signature: str) -> dict[str, float]:
    try:
        vector = model.embed([signature])[0]
    except ModelUnavailable:
        return {}
    return dict(reversed(space.nearest(vector, NEIGHBOURS)))
