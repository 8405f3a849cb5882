"""Recognise a thread under any of its addresses."""

import re
from urllib.parse import urlsplit

_FORUM_HOSTS = {"discuss.tvm.ai": "discuss.tvm.apache.org"}
_TOPIC = re.compile(r"/[tn]/(?:[^/]*[^/\d][^/]*/)?(\d+)")  # Discourse ignores the slug.
_TVM_REPOSITORY = re.compile(r"^/(?:dmlc/tvm|apache/incubator-tvm)(?=/)")


def thread_key(url: str) -> str:
    """The same text for every link to one thread; empty if this is no link."""
    try:
        parts = urlsplit(url.strip().strip("<>"))
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return ""
    host = parts.hostname.removeprefix("www.")
    path = parts.path.rstrip("/").lower()
    if topic := _TOPIC.search(path):
        return f"{_FORUM_HOSTS.get(host, host)}/t/{topic[1]}"
    if host == "github.com":
        path = _TVM_REPOSITORY.sub("/apache/tvm", path)
        path = re.sub(r"/(?:issues|pull)/(\d+).*", r"/issues/\1", path)
        return host + path
    return host + path + (f"?{parts.query}" if parts.query else "")
