"""Default values for the editor's fields that an author leaves empty."""

import html
from typing import Any

import nh3

from kb.cases.naming import first_sentence, free_key, shortened, slug_of
from kb.cases.rendering import markdown
from matcher.casefiles.values import in_markdown

_LONGEST_SUMMARY = 250
_LONGEST_HEADING = 100


def summary_of(cause: str) -> str:
    return shortened(_plain(first_sentence(in_markdown(cause))), _LONGEST_SUMMARY)


def heading_of(body: str) -> str:
    """A fix's title, from its first sentence.

    A shortened sentence loses its Markdown, since cutting could leave half of a mark.
    """
    sentence = first_sentence(in_markdown(body))
    is_whole = len(sentence) <= _LONGEST_HEADING and "```" not in sentence
    return sentence if is_whole else shortened(_plain(sentence), _LONGEST_HEADING) or "The fix"


def completed(data: dict[str, Any]) -> dict[str, Any]:
    """The data with a summary, and with a title and a key for each fix."""
    taken = {fix["key"] for fix in data.get("fixes", []) if "key" in fix}
    fixes = []
    for fix in data.get("fixes", []):
        title = fix.get("title") or heading_of(fix.get("body", ""))
        key = fix.get("key") or free_key(slug_of(title, "fix"), taken)
        fixes.append(fix | {"key": key} | ({"title": title} if title else {}))
    summary = data.get("summary") or summary_of(data.get("cause", ""))
    return data | {name: value for name, value in (("summary", summary), ("fixes", fixes)) if value}


def empty_if_default(default: str, value: str) -> str:
    """Show a field that equals its default as empty, so that it keeps following its source."""
    return "" if value == default else value


def _plain(text: str) -> str:
    return html.unescape(nh3.clean(markdown(text), tags=set())).strip()
