import random

from matcher.ranking.case_index import CaseIndex
from matcher.ranking.profiles import Profile
from matcher.text.normalising import squash

WORDS = [
    "buffer",
    "stage",
    "loop",
    "axis",
    "shape",
    "cannot",
    "must",
    "bind",
    "match",
    "layout",
    "scope",
    "thread",
    "tensor",
]


def crowd(count):
    """Cases from so few words that every gram is common, and most are left out of the index."""
    rng = random.Random(0)
    return {f"case{n}": Profile((" ".join(rng.choices(WORDS, k=7)),)) for n in range(count)}


def found(index, text):
    return {wording.case for wording in index.contained_in(squash(text))}


def test_no_matching_template_is_lost_among_thousands_like_it():
    profiles = crowd(3000)
    index = CaseIndex(profiles)
    for case in list(profiles)[::30]:
        assert case in found(index, f"Error: {profiles[case].templates[0]} at line 3")


def test_a_template_too_short_to_index_is_always_tried():
    assert found(CaseIndex({"short": Profile(("OOM <*> GPU",))}), "OOM on GPU") == {"short"}


def test_hiding_a_case_leaves_the_whole_index_alone():
    whole = CaseIndex({"kept": Profile(("fresh phrasing",)), "gone": Profile(("doomed text",))})
    rest = whole.without(frozenset({"gone"}))
    assert found(rest, "doomed text, fresh phrasing") == {"kept"} and "gone" not in rest
    assert found(whole, "doomed text, fresh phrasing") == {"kept", "gone"}


def test_rare_words_count_for_more_than_common_ones():
    index = CaseIndex(crowd(200) | {"rare": Profile(("winograd",))})
    message = squash("winograd cannot bind")
    rare, common = index.overlaps(message, message, ["winograd", "cannot bind"])
    assert rare.of_wording == common.of_wording == 1
    assert rare.of_text > common.of_text


def test_an_empty_catalogue_finds_nothing():
    assert CaseIndex({}).closest_to(b"anything", 5) == []
