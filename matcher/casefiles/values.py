"""Put a log's own values into a case's prose, where it says ``<{name|fallback}>``."""

import re
from collections.abc import Mapping

from matcher.casefiles.schema import CaseContent
from matcher.text import markdown

VALUE = re.compile(r"<\{([^|}]*)\|?(.*?)\}>", re.DOTALL)
CODE = re.compile(r"(`+).+?\1", re.DOTALL)


def in_plain_text(prose: str, values: Mapping[str, str] = {}) -> str:
    return VALUE.sub(lambda place: " ".join(values.get(place[1], "").split()) or place[2], prose)


def in_markdown(prose: str, values: Mapping[str, str] = {}) -> str:
    """Each value becomes a code span, so that nothing in it can be taken for Markdown."""
    if "<{" not in prose:
        return prose
    code = [range(*span.span()) for span in CODE.finditer(prose)]

    def shown(place: re.Match[str]) -> str:
        value = markdown.code(values.get(place[1], ""))
        if not value or any(place.start() in span for span in code):
            return place[2]
        if re.fullmatch("`[0-9]+`", value):
            return value.strip("`")
        # Backticks that touch would open a longer span, and leave the value outside it.
        before, after = prose[: place.start()], prose[place.end() :]
        touching = before.endswith(("`", "\\", "}>")) or after.startswith("`")
        return f" {value} " if touching else value

    return VALUE.sub(shown, prose)


def filled(content: CaseContent, values: Mapping[str, str] = {}) -> CaseContent:
    """The case as one reader sees it. Its summary is plain text, and the rest Markdown."""
    fixes = (
        fix.model_copy(update={"body": in_markdown(fix.body, values)}) for fix in content.fixes
    )
    return content.model_copy(
        update={
            "summary": in_plain_text(content.summary, values),
            "question": in_markdown(content.question, values),
            "cause": in_markdown(content.cause, values),
            "fixes": tuple(fixes),
        }
    )
