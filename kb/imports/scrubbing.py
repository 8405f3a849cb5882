"""Remove personal details and mail footers from a thread, before anything of it is kept.

This module knows what only threads have: participants, mentions, signatures and footers.
`redact` then removes what any log can hold: user names in paths, addresses and secrets.
"""

import re
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from kb.imports.threads import Post, Thread, TooLarge
from matcher.logs.redact import redact
from matcher.logs.types import MAX_LOG_BYTES
from matcher.text.pasted import plain_characters

_MOST_NAMES = 200
_DROPPED_LINE = re.compile(
    r"(?i)unsubscribe|you are receiving this|\[visit topic\]|reply to this email directly"
    r"|for additional commands, e-mail|^on .{5,200} wrote:$|^message id: |^sent from my "
)
_SIGNATURE = re.compile(r"(?m)^-- \n(?:[^\n]*+\n?){0,8}+\Z")
_SIGN_OFF = re.compile(
    r"(?m)^((?:Many thanks|Thanks|Thank you|(?:Best|Kind) [Rr]egards|Regards|Best|Cheers)[,!.]?)"
    r"(?: |\n{1,2})[A-Z][a-z]++(?: [A-Z][a-z]*+\.?)?$"
)
_QUOTE = re.compile(r"\[quote=[^\]\n]{0,200}\](?:[^\[]++|\[(?!/?quote))*+\[/quote\]")
_IMAGE = re.compile(r"!\[[^\[\]\n]{0,200}\]\([^()\n]{0,500}\)")
_PROFILE = re.compile(r"\[@?[^\[\]\n]{1,60}\]\([^()\s]{0,200}/u/[^()\s]{1,100}\)")
# Decorators and Relay's functions are followed by a dot or a bracket, or stand alone on a line.
_MENTION = re.compile(r"(?<![\w`\])/])@[A-Za-z][\w-]{1,38}+(?!\(|\.\w| ?=|\n *+(?:def|class|@))")
_PHONE = re.compile(r"(?i)\b((?:tel|phone|mobile|cell)\b[.:]? ?)\+?\d[\d ()-]{7,20}")
_FENCED = re.compile(r"(```.*?```)", re.DOTALL)
_TRACKING = re.compile(r"u$|utm_|.*(?:token|key|mail|user|sig)", re.IGNORECASE)


def scrub(thread: Thread) -> Thread:
    """The thread without personal details. Each author becomes "asker" or "other".

    Raises ImportProblem if its text is too large to be read as a log.
    """
    _refuse_if_large(thread.posts)
    names = _name_pattern(thread.names)
    asker = thread.posts[0].author if thread.posts else ""
    posts = tuple(
        Post(
            _scrub_text(post.text, names),
            "asker" if post.author == asker else "other",
            public_link(post.url),
            post.accepted,
        )
        for post in thread.posts
    )
    _refuse_if_large(posts)  # A placeholder can be longer than what it stands for.
    return replace(
        thread,
        title=" ".join(_scrub_text(thread.title[:300], names).split())[:200],
        url=public_link(thread.url),
        posts=posts,
        names=(),
        links=tuple(filter(None, map(public_link, thread.links))),
    )


def _refuse_if_large(posts: tuple[Post, ...]) -> None:
    if sum(len(post.text.encode(errors="replace")) + 2 for post in posts) - 2 > MAX_LOG_BYTES:
        raise TooLarge(f"The thread is larger than {MAX_LOG_BYTES >> 20} MB.")


def public_link(url: str) -> str:
    """A link without whatever says who shared it; empty if it is not a plain web link."""
    if len(url) > 1000 or not re.fullmatch(r"https?://[!-~]+", url) or "unsubscribe" in url.lower():
        return ""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    query = [pair for pair in parts.query.split("&") if not _is_tracking(pair)]
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, query="&".join(query)).geturl() if host else ""


def _is_tracking(pair: str) -> bool:
    name, is_set, _ = pair.partition("=")
    return bool(is_set and _TRACKING.match(unquote(name)))


def _name_pattern(names: tuple[str, ...]) -> re.Pattern[str] | None:
    """A pattern for people's names.

    Full names match anywhere. A single name can be a common word, so it matches only with a
    greeting.
    """
    people = [name for name in dict.fromkeys(names) if 2 < len(name.strip()) < 80][:_MOST_NAMES]
    if not people:
        return None
    parts = dict.fromkeys(part for name in people for part in (name, name.split()[0]))
    anyone = "|".join(map(re.escape, parts))
    full = "".join(f"{re.escape(name)}|" for name in people if " " in name.strip())
    greeted = (
        r"(?:(?<=@)|(?<=\bhi )|(?<=\bhello )|(?<=\bthanks )|(?<=\bthanks, )|(?<=\bthank you ))"
    )
    return re.compile(rf"(?<!\w)(?:{full}{greeted}(?:{anyone})(?![(]|\.\w))(?!\w)", re.IGNORECASE)


def _scrub_text(text: str, names: re.Pattern[str] | None) -> str:
    text = _SIGNATURE.sub("", plain_characters(text))
    text = "\n".join(line for line in text.split("\n") if not _DROPPED_LINE.search(line[:2000]))
    text = _PROFILE.sub("@someone", _IMAGE.sub("", _QUOTE.sub("", text)))
    text = _PHONE.sub(r"\1<phone>", _SIGN_OFF.sub(r"\1", text))
    if names:
        text = names.sub("someone", text)
    pieces = _FENCED.split(text)
    pieces[::2] = (_MENTION.sub("@someone", prose) for prose in pieces[::2])
    return redact("".join(pieces)).strip("\n")
