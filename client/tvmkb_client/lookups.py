"""The read-only tools. MCP gives them to a coding agent, and the site to its assistant."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


class Knowledge(Protocol):
    """Replies of the API. Every method raises Failure."""

    def match(self, log: str, tvm_version: str = "") -> Any: ...
    def case(self, slug: str, tvm_version: str = "") -> Any: ...
    def names(self, name: str, tvm_version: str = "") -> Any: ...
    def search(self, words: str) -> Any: ...


@dataclass(frozen=True)
class Lookups:
    """Each method's docstring is what the model reads."""

    site: Knowledge

    def all(self) -> list[Callable[..., dict[str, Any]]]:
        return [self.explain_error, self.search, self.read_case, self.look_up_name]

    def explain_error(self, log: str, tvm_version: str = "") -> dict[str, Any]:
        """Explain a TVM error from its log: the known case and its best fix, an explanation and
        facts from TVM's source, and other people's reports; and so for each of `other_errors`. With
        the verdict `several`, each case's question tells whether it is the cause. `similar` and
        `unknown` claim no case."""
        return _for_agent(self.site.match(log, tvm_version))

    def search(self, words: str) -> dict[str, Any]:
        """Search the curated cases, the notes on TVM's errors, and other people's reports."""
        return dict(self.site.search(words))

    def read_case(self, slug: str, tvm_version: str = "") -> dict[str, Any]:
        """Read a case by its slug: the cause, and every fix with its diff and its evidence."""
        case = self.site.case(slug, tvm_version)
        fields = "title url evidence cause question version_note still_failing sources"
        return only(case, fields) | {"fixes": list(map(_fix, case["fixes"]))}

    def look_up_name(self, name: str, tvm_version: str = "") -> dict[str, Any]:
        """Which releases of TVM have a name, what it became and what it takes. It can be a Python
        name such as tvm.nd.array, a method such as Schedule.split, a global function, a type key or
        an importer's operator."""
        items = self.site.names(name, tvm_version)["items"]
        return {"items": [without(item, "") for item in items]}


def _for_agent(finding: dict[str, Any]) -> dict[str, Any]:
    """Every layer of the API's answer, without the parts that would waste an agent's context."""
    cases = [
        only(match, "slug title summary question evidence version_note url")
        | ({"fix": _fix(case["fixes"][0])} if case else {})
        for match in finding["matches"][: 1 if finding["verdict"] == "known" else 3]
        for case in [match["case"]]
    ]
    shortened = finding | {
        "matches": None,
        "forum_reply": None,
        "origins": [
            only(o, "file line function releases_in_words url") for o in finding["origins"]
        ],
        "other_errors": list(map(_for_agent, finding.get("other_errors", []))),
    }
    lists = {"cases": cases, "facts": finding["facts"], "reports": finding["reports"][:3]}
    return {name: value for name, value in shortened.items() if value} | lists


def _fix(fix: dict[str, Any]) -> dict[str, Any]:
    return only(fix, "title body diff cost evidence depth releases applies")


def only(reply: dict[str, Any], names: str) -> dict[str, Any]:
    """These fields, without the empty ones."""
    return {name: reply[name] for name in names.split() if reply[name] not in ("", None, [])}


def without(reply: dict[str, Any], names: str) -> dict[str, Any]:
    """All but these fields and the empty ones, so that a new field of the API reaches the agent."""
    return only(reply, " ".join(name for name in reply if name not in names.split()))
