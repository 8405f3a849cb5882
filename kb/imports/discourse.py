"""Discourse topics and lists of them, from their JSON."""

import re

import httpx
from pydantic import AliasChoices, AliasPath, AwareDatetime, BaseModel, Field

from kb.imports.fetching import Fetcher
from kb.imports.markup import read_html
from kb.imports.threads import ImportProblem, Listing, Post, Thread

TOPIC = re.compile(r"(?P<root>.*?)/[tn]/(?:[^/]*[^/\d][^/]*/)?(?P<id>\d{1,12})(?:[/.].*)?")
"""What follows the id only selects a view: a post's number, `last`, `print`, `.rss` and so on."""
TOPICS = re.compile(r"(?P<root>.*?)/(?P<list>(?:c|tags?)/.+|(?:latest|top|hot)(?:\.json|\.rss|/)?)")
_OLD_TAG_ADDRESS = re.compile(r"^tags/(?!c/|intersection/)")
MOST_POSTS = 500
_POSTS_PER_REQUEST = 20
_REGULAR = 1


class _Post(BaseModel):
    id: int
    post_number: int
    post_type: int = _REGULAR
    username: str | None = None
    name: str | None = None
    raw: str | None = None
    cooked: str | None = None
    accepted_answer: bool | None = None


class _Posts(BaseModel):
    posts: list[_Post] = Field(validation_alias=AliasPath("post_stream", "posts"))


class _Answer(BaseModel):
    post_number: int | None = None


class Topic(_Posts):
    id: int
    title: str
    slug: str | None = None
    post_ids: list[int] = Field([], validation_alias=AliasPath("post_stream", "stream"))
    accepted_answer: _Answer | None = None
    accepted_answers: list[_Answer] | None = None

    def accepted_posts(self) -> list[int]:
        """The numbers of the accepted answers, in whichever form this forum's version gives."""
        answers = [self.accepted_answer, *(self.accepted_answers or [])]
        marked = [post.post_number for post in self.posts if post.accepted_answer]
        return [answer.post_number for answer in answers if answer and answer.post_number] + marked


class TopicEntry(BaseModel):
    id: int
    title: str = ""
    pinned: bool | None = None
    closed: bool | None = None
    has_accepted_answer: bool | None = None
    created_at: AwareDatetime | None = None
    bumped_at: AwareDatetime | None = None


class _TopicList(BaseModel):
    topics: list[TopicEntry] = Field(validation_alias=AliasPath("topic_list", "topics"))
    more_url: str | None = Field(None, validation_alias=AliasPath("topic_list", "more_topics_url"))


class _About(BaseModel):
    count: int | None = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("about", "stats", "topics_count"), AliasPath("about", "stats", "topic_count")
        ),
    )


def fetch_topic(fetch: Fetcher, url: httpx.URL, where: re.Match[str]) -> Thread:
    """A topic with its posts, which the forum gives twenty at a time."""
    root = _root(url, where)
    topic, link = fetch_first_posts(fetch, root, int(where["id"]))
    fetch_other_posts(fetch, root, topic)
    return thread_of(topic, link)


def fetch_other_posts(fetch: Fetcher, root: str, topic: Topic) -> None:
    """Add to a topic the posts that its first request left out."""
    held = {post.id for post in topic.posts}
    missing = [pk for pk in topic.post_ids[:MOST_POSTS] if pk not in held]
    for start in range(0, len(missing), _POSTS_PER_REQUEST):
        ids = "&".join(f"post_ids[]={pk}" for pk in missing[start : start + _POSTS_PER_REQUEST])
        more = fetch.json(f"{root}/t/{topic.id}/posts.json?{ids}&include_raw=1", _Posts).body
        topic.posts += more.posts


def fetch_first_posts(fetch: Fetcher, root: str, number: int) -> tuple[Topic, str]:
    """A topic as one request gives it, and its link."""
    topic = fetch.json(f"{root}/t/{number}.json?include_raw=1", Topic).body
    slug = topic.slug if re.fullmatch(r"[\w-]*[a-z][\w-]*", (topic.slug or "")[:200]) else "topic"
    return topic, f"{root}/t/{slug}/{topic.id}"


def thread_of(topic: Topic, url: str) -> Thread:
    accepted = topic.accepted_posts()
    by_number = {post.post_number: post for post in topic.posts}
    posts = [post for _, post in sorted(by_number.items()) if post.post_type == _REGULAR]
    return Thread(
        topic.title,
        url,
        tuple(
            Post(
                post.raw or read_html(post.cooked or "").text,
                post.username or "",
                url and f"{url}/{post.post_number}",
                post.post_number in accepted,
            )
            for post in posts
        ),
        names=tuple(name for post in posts for name in (post.username, post.name) if name),
    )


def list_topics(fetch: Fetcher, page: httpx.URL) -> Listing:
    root, entries, next_page = fetch_entries(fetch, page)
    return Listing(tuple(f"{root}/t/{entry.id}" for entry in entries), next_page)


def fetch_entries(fetch: Fetcher, url: httpx.URL) -> tuple[str, list[TopicEntry], str]:
    """The forum's address, the topics on one page of a list, and the next page if there is one."""
    if not (where := TOPICS.fullmatch(url.path)):
        raise ImportProblem("That is not a forum's list of topics.")
    page = url.params.get("page", "0")
    number = int(page) if page.isdecimal() and len(page) < 9 else 0
    # The forum redirects /tags/TAG to /tag/TAG, but loses `.json` and the page on the way.
    name = _OLD_TAG_ADDRESS.sub("tag/", re.sub(r"(?:\.json|\.rss)?/?$", "", where["list"]))
    address = url.copy_with(path=f"{where['root']}/{name}.json", fragment=None)
    listed = fetch.json(str(address.copy_set_param("page", number)), _TopicList).body
    # more_topics_url says whether there is more, but is the address of an HTML page.
    more = listed.more_url and listed.topics
    next_page = str(address.copy_set_param("page", number + 1)) if more else ""
    return _root(url, where), listed.topics, next_page


def count_topics(fetch: Fetcher, root: str) -> int | None:
    """The forum's number of topics; None if it hides its statistics."""
    try:
        return fetch.json(f"{root}/about.json", _About).body.count
    except ImportProblem:
        return None


def _root(url: httpx.URL, where: re.Match[str]) -> str:
    """The forum's own address; it can be in a folder."""
    return str(url.copy_with(path=where["root"] or "/", query=None, fragment=None)).rstrip("/")
