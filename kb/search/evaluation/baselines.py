"""Baselines: standard search tools, given the raw logs and the same cases' messages."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from kb.search.embedder import Model
from kb.search.evaluation.labelled import LabelledLog, Tally
from matcher.ranking.profiles import Profile
from matcher.ranking.verdicts import Judgement, Ranked
from matcher.text.masking import VARIABLE

_TOLERATED = 0.03
_K1, _B = 1.5, 0.75

Scores = NDArray[Any]
"""A row for each log and a column for each message."""


def baselines(
    samples: Sequence[LabelledLog], profiles: Mapping[str, Profile], model: Model | None
) -> dict[str, Tally]:
    pairs = [
        (case, spelling.replace(VARIABLE, " "))
        for case, profile in profiles.items()
        for spelling in profile.all_spellings
    ]
    cases, messages = zip(*pairs, strict=True)
    logs = [sample.log for sample in samples]
    scores = {"BM25": _bm25(logs, messages), "Character TF-IDF": _tfidf(logs, messages)}
    if model:
        scores["Embedding of the raw log"] = model.embed(logs) @ model.embed(messages).T
    return {name: _at_best_threshold(samples, cases, each) for name, each in scores.items()}


def _bm25(logs: Sequence[str], messages: Sequence[str]) -> Scores:
    words = CountVectorizer(token_pattern=r"\w+")
    counts = words.fit_transform(messages).astype(float)
    holders = counts.getnnz(axis=0)
    rarity = np.log1p((len(messages) - holders + 0.5) / (holders + 0.5))
    lengths = np.asarray(counts.sum(axis=1)).ravel()
    damping = np.repeat(_K1 * (1 - _B + _B * lengths / lengths.mean()), counts.getnnz(axis=1))
    counts.data = rarity[counts.indices] * counts.data * (_K1 + 1) / (counts.data + damping)
    return np.asarray((words.transform(logs).sign() @ counts.T).toarray())


def _tfidf(logs: Sequence[str], messages: Sequence[str]) -> Scores:
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    indexed = grams.fit_transform(messages)
    return np.asarray((grams.transform(logs) @ indexed.T).toarray())


def _at_best_threshold(
    samples: Sequence[LabelledLog], cases: Sequence[str], scores: Scores
) -> Tally:
    """Score a baseline at the threshold that is best for these logs, which favours it."""
    best = [Ranked(cases[row.argmax()], float(row.max()), ()) for row in scores]
    mistakes = [
        found.score
        for sample, found in zip(samples, best, strict=True)
        if found.case not in sample.right
    ]
    refused = sorted(mistakes, reverse=True)[int(_TOLERATED * len(samples)) :]
    least = refused[0] if refused else -np.inf
    judged = [Judgement("known" if found.score > least else "similar", (found,)) for found in best]
    return Tally.of(samples, judged)
