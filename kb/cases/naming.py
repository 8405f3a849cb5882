"""Slugs and short texts, made from what an author wrote."""

import re
import textwrap
from collections.abc import Iterator
from itertools import count

from anyascii import anyascii
from django.utils.text import slugify

SLUG = r"^[a-z0-9]+(-[a-z0-9]+)*$"
_HAN = re.compile(r"[\u3400-\u9fff]")
_SENTENCE = re.compile(r"(?:`[^`]*+`|.)+?(?:(?<!e\.g)(?<!i\.e)[.!?](?= )|[。！？]|$)")
_LONGEST_READ = 2000


def slug_of(title: str, fallback: str) -> str:
    """A slug of whole words in Latin letters. Chinese characters become Pinyin."""
    latin = anyascii(_HAN.sub(r" \g<0> ", title[:_LONGEST_READ]))
    slug = slugify(re.sub(r"[_./]", " ", latin))
    return (slug if len(slug) <= 70 else slug[:71].rsplit("-", 1)[0][:70]) or fallback


def numbered(slug: str) -> Iterator[str]:
    """The slug, and then the slug with -2, -3 and so on."""
    return (slug if n == 1 else f"{slug[:70].rstrip('-')}-{n}" for n in count(1))


def free_key(key: str, taken: set[str]) -> str:
    """The key, with a number if another fix has it. It is added to ``taken``."""
    free = next(candidate for candidate in numbered(key) if candidate not in taken)
    taken.add(free)
    return free


def first_sentence(text: str) -> str:
    paragraph = re.split(r"\n\s*(?:\n|```)", text.strip()[:_LONGEST_READ])[0]
    found = _SENTENCE.match(" ".join(paragraph.split()))
    return found[0] if found else ""


def shortened(text: str, most: int) -> str:
    """Cut between words, unless one word is too long, as a Chinese sentence can be."""
    if len(text) <= most:
        return text
    return textwrap.wrap(text[: 2 * most], most - 1, break_on_hyphens=False)[0] + "…"
