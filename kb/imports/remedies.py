"""Find the post of a scrubbed thread that says how its problem was solved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kb.imports.threads import Post, Thread
from matcher.logs.prose import is_prose

SOLVED_TITLE = re.compile(r"(?i)[\[(【] ?(?:solved|resolved|已解决) ?[\])】]|^(?:re)?solved ?[:-]")
STILL_FAILS = re.compile(
    r"(?i)\bstill (?:\w+ )?(?:see|get|got|fail|happen|occur|exist|crash|broken|there|present"
    r"|persist|reproduc|ha[vs]|fac|meet|encounter|the same)"
    r"|(?:\bnot|n['’]t) (?:\w+ )?(?:fix|work|help|solve|resolve)"
)
_LONGEST_ANSWER = 8000
_FEWEST_WORDS = 4
_IT_WORKED = re.compile(
    r"(?i)\b(?:(?:it|that|this|(?:the|your) (?:patch|fix|suggestion|solution|workaround|PR))"
    r" (?:now |indeed )?(?:works|worked|(?:fixed|solved) (?:it|the|my))|works now|problem solved)\b"
    r"(?! (?:fine |well )?(?:on|when|if|for(?! me\b)|with|in|before|only)\b)"
)
_OWN_FIX = re.compile(
    r"(?i)\b(?:fixed|solved|resolved)(?: (?:it|this|that|(?:the|this|my) \w+))?(?: myself)?"
    r" (?:by|after) \w+ing\b"
    r"|\b(?:the|my) (?:fix|solution) (?:is|was)\b(?! (?:not|great|good|working))"
    r"|\bI (?:have |finally |just )*(?:fixed|solved|resolved) (?:it|this|the|my)\b"
    r"|\bafter (?:I )?\w+(?:ing|ed)\b[^\n]{3,200}?\bit (?:now )?work(?:s|ed)\b"
)
_ADDED_SOLUTION = re.compile(r"(?im)^\W{0,4}(?:edit|update|solution|solved)\W{0,3}:")
_ME_TOO = re.compile(
    r"(?i)\b(?:same|similar) (?:here|problem|issue|error|question)|\bme too\b|\bany updates?\b"
)
_COURTESY = re.compile(r"(?i)@someone|\bthank(?:s| you)[^.,!\n]*|\b(?:hi|hello|great|ok|yes)\b")
_DOUBT = re.compile(r"(?i)\b(?:if|whether|not|hope|how|why|maybe|perhaps|thought)\b|n['’]t\b")


@dataclass(frozen=True)
class Remedy:
    text: str
    url: str
    basis: str
    """Why we take this post for the answer."""


def find_remedy(thread: Thread) -> Remedy | None:
    """The accepted answer; else what the reporter says worked; else the end of a solved thread."""
    for post in thread.posts:
        if post.accepted:
            return remedy_from(post, "The thread's accepted answer.")
    found = _confirmed(thread.posts[1:])
    if not found and thread.posts and SOLVED_TITLE.search(thread.title):
        return _ending(thread.posts)
    return found


def remedy_in_page(page: Post) -> Remedy | None:
    """The paragraphs before the thanks, in page text that no longer shows where posts end."""
    paragraphs = page.text.split("\n\n")
    for at, paragraph in enumerate(paragraphs):
        if not (re.search("(?i)thank", paragraph) and affirmed(_IT_WORKED, paragraph)):
            continue
        advice: list[str] = []
        for earlier in reversed(paragraphs[max(1, at - 5) : at]):
            if "Traceback" in earlier or (advice and is_prose(earlier)):
                break
            advice.insert(0, earlier)
        if advice:
            post = Post("\n\n".join(advice), url=page.url)
            return remedy_from(post, "A later post says that it worked.")
    return None


def remedy_from(post: Post, basis: str) -> Remedy | None:
    words = own_words(post)
    return Remedy(words[:_LONGEST_ANSWER], post.url, basis) if words else None


def own_words(post: Post) -> str:
    return "\n".join(line for line in post.text.split("\n") if not line.startswith(">")).strip()


def affirmed(claim: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The matches of a claim in a text, except where it is a question, a doubt or a denial."""
    return [
        found
        for found in claim.finditer(text)
        if not _DOUBT.search(
            re.split(r"[.,!?\n]", text[max(0, found.start() - 60) : found.start()])[-1]
        )
        and not re.match(r"[^.!?\n]{0,200}\?(?!\w)", text[found.end() : found.end() + 202])
    ]


def _confirmed(replies: Sequence[Post]) -> Remedy | None:
    advice = None
    for post in replies:
        words = own_words(post)
        if post.author != "asker":
            advice = advice if _only_asks(words) else post
        elif affirmed(_OWN_FIX, words) and not STILL_FAILS.search(words) and _says_more(words):
            return remedy_from(post, "The reporter says how they solved it.")
        elif STILL_FAILS.search(words):
            advice = None
        elif advice and affirmed(_IT_WORKED, words):
            return remedy_from(advice, "The reporter later says that it worked.")
    return None


def _ending(posts: Sequence[Post]) -> Remedy | None:
    opening, *replies = posts
    basis = "The title says that it is solved."
    if added := _ADDED_SOLUTION.search(opening.text):
        edit = Post(opening.text[added.start() :], url=opening.url)
        return remedy_from(edit, f"{basis} The reporter added this.")
    # What others write after the reporter has left is often about their own problem.
    last = max((at for at, post in enumerate(replies) if post.author == "asker"), default=None)
    for post in reversed(replies if last is None else replies[: last + 1]):
        words = own_words(post)
        if post.author == "asker" and STILL_FAILS.search(words):
            return None
        if _says_more(words) and not _only_asks(words):
            return remedy_from(post, f"{basis} This is how the thread ends.")
    return None


def _only_asks(words: str) -> bool:
    """True for someone who has the problem too, and offers nothing."""
    return bool(_ME_TOO.search(words)) and not affirmed(_OWN_FIX, words)


def _says_more(words: str) -> bool:
    """Whether a post says more than thanks, or than that the problem is gone."""
    rest = _COURTESY.sub("", _IT_WORKED.sub("", _OWN_FIX.sub(_keep_how, words)))
    return "`" in rest or len(re.findall(r"\w+", rest)) >= _FEWEST_WORDS


def _keep_how(claim: re.Match[str]) -> str:
    """Drop "I fixed it", but keep "fixed it by setting", which starts to say how."""
    return "" if claim[0][:2].lower() == "i " else claim[0]
