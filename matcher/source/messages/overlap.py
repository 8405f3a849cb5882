"""Whether a message in the source can print a case's message. Both have variable parts."""

import re

from matcher.source.messages.sites import ErrorSite
from matcher.text.masking import VARIABLE
from matcher.text.normalising import letters

_WORD = re.compile(r"<\*>|[^\W_]+")
_MOST_WORDS = 120


def _words(text: str) -> list[str]:
    return [w if w == VARIABLE else letters(w) for w in _WORD.findall(text)[:_MOST_WORDS]]


def overlap(template: str, site: ErrorSite) -> int:
    """How many of the template's letters the site spells out; 0 if it cannot print the rest.

    The template may be any stretch of the message, and a variable part on either side stands for
    any words of the other.
    """
    text = f"{VARIABLE} {site.text} {VARIABLE}" if site.kind == "piece" else site.text
    if site.kind == "check":
        text = f"Check failed: {site.condition} {VARIABLE} {text}"
    source = _words(text)
    impossible = -10_000
    # best[j]: the most letters shared once the words so far are matched up to source word j.
    best = [0] * (len(source) + 1)
    for word in _words(template):
        row = [impossible] * len(best)
        for j in range(len(best)):
            if word == VARIABLE:
                row[j] = max(best[j], row[j - 1] if j else impossible)
                continue
            if j and source[j - 1] == word:
                row[j] = best[j - 1] + len(word)
            elif j and source[j - 1] == VARIABLE:
                row[j] = row[j - 1]
            if j < len(source) and source[j] == VARIABLE:
                row[j] = max(row[j], best[j])
        best = row
    return max(0, *best)
