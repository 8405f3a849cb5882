"""HTML to Markdown-like text, keeping what matters here: code blocks, links and line breaks."""

import re
from dataclasses import dataclass
from typing import Any

from lxml import etree

from kb.imports.threads import TooLarge

DEEPEST = 1000
"""The parser searches all open tags at each closing one, so its time grows with their number."""
_HIDDEN = {"script", "style", "nav", "header", "footer", "aside", "svg", "template", "button"}
_BLOCKS = {"p", "div", "ul", "ol", "table", "blockquote", "article", "h1", "h2", "h3", "h4", "hr"}


@dataclass(frozen=True)
class HtmlPage:
    text: str
    title: str
    url: str


class _Reader:
    """Takes the parser's events, and keeps the text."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.title = self.url = self._link = ""
        self._hidden = self._depth = 0
        self._in_title = self._in_pre = False

    def start(self, tag: str, values: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > DEEPEST:
            raise TooLarge(f"Its HTML is nested over {DEEPEST} tags deep. Save it as plain text.")
        if self._hidden or tag in _HIDDEN:
            self._hidden += 1
        elif tag == "link" and values.get("rel") == "canonical":
            self.url = values.get("href", "")
        elif tag == "a" and not self._in_pre and values.get("href", "").startswith("http"):
            self._link = values["href"]
            self.parts.append("[")
        else:
            self._edge(tag, opens=True)

    def end(self, tag: str) -> None:
        self._depth -= 1
        if self._hidden:
            self._hidden -= 1
        elif tag == "a" and self._link:
            self.parts.append(f"]({self._link})")
            self._link = ""
        else:
            self._edge(tag, opens=False)

    def _edge(self, tag: str, opens: bool) -> None:
        if tag == "title":
            self._in_title = opens
        elif tag == "pre":
            self._in_pre = opens
            self.parts.append("\n\n```\n" if opens else "\n```\n\n")
        elif tag == "code" and not self._in_pre:
            self.parts.append("`")
        elif tag in ("br", "li", "tr") and opens:
            self.parts.append("\n")
        elif tag in _BLOCKS and not self._in_pre:
            self.parts.append("\n\n")

    def data(self, data: str) -> None:
        if self._in_title:
            self.title = (self.title + data)[:1000]
        elif self._in_pre and not self._hidden:
            self.parts.append(data)
        elif not self._hidden:
            text = re.sub(r"[ \t\r\n]+", " ", data)
            fresh = not self.parts or self.parts[-1].endswith("\n")
            self.parts.append(text.lstrip() if fresh else text)

    def close(self) -> HtmlPage:
        text = re.sub(r"\n{3,}", "\n\n", "".join(self.parts)).strip()
        return HtmlPage(text, " ".join(self.title.split()), self.url)


def read_html(source: str) -> HtmlPage:
    parser: Any = etree.HTMLParser(target=_Reader(), encoding="utf-8", huge_tree=True)  # type: ignore
    parser.feed(source.encode(errors="replace"))
    page: HtmlPage = parser.close()
    return page
