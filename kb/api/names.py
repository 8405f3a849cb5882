"""GET /names: a name across TVM's releases."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from kb.accounts.refusals import Refusal
from matcher.releases import in_words, meant_by, series_of
from matcher.source.interface.interface import interface_of, releases
from matcher.source.names.successors import known_releases, successor_of
from matcher.source.names.table import NameRecord, bundled

router = Router(tags=["Names"])
MOST_ITEMS = 10
_KINDS = ("python", "function", "type", "operator", "signature")


class NameQuery(Schema):
    name: str = Field(min_length=1, max_length=300, description="In full, or its last parts.")
    tvm_version: str = Field("", max_length=40, description="The release for `parameters`.")


class NameOut(Schema):
    name: str
    kind: str = Field(description=f"One of {', '.join(_KINDS)}; `function` is a global function.")
    importer: str = Field(description="For an operator, the importer that has it.")
    releases: str = Field(description="Those that have it, in words.")
    in_newest: bool
    successor: str | None = Field(description="Its name in the newest release.")
    successor_is_sure: bool
    parameters: str = Field(
        description="In `tvm_version`, or else in the last release that has it."
    )
    url: str = Field(description="Its source, in the last release that has it.")


class NamesOut(Schema):
    items: list[NameOut] = Field(description="Some names are made at run time, and never listed.")


@router.get(
    "/names",
    response={200: NamesOut, 401: Refusal, 422: dict[str, Any]},
    operation_id="look_up_name",
)
def look_up(request: HttpRequest, query: Query[NameQuery]) -> NamesOut:
    """A Python name, a global function, a type key or an importer's operator."""
    return named(query.name, query.tvm_version)


def named(name: str, tvm_version: str = "") -> NamesOut:
    table, name = bundled(), name.strip().removesuffix("()")
    exact = [*table.look_up(name), *table.look_up(f"tvm.{name}")]
    entries = [entry for entry in exact or table.ending_in(name) if entry.kind in _KINDS]
    entries.sort(
        key=lambda entry: (-series_of(entry.releases[-1]) * (not exact), entry.name.count("."))
    )
    return NamesOut(items=[_describe(e, tvm_version) for e in entries[:MOST_ITEMS]])


def _parameters(entry: NameRecord, tvm_version: str) -> str:
    """The parameters in the asker's release, or else in the last release that has the name."""
    span = entry.span_in(meant_by(tvm_version, bundled().releases))
    series = series_of(tvm_version if span else entry.releases[-1])
    for release in releases() if entry.kind in ("python", "signature") else ():
        if series_of(release) == series:
            interface = interface_of(release)
            if function := interface.function(interface.resolve(entry.name)):
                return function.signature[1:-1]
    return (span or entry.spans[-1]).detail if entry.kind == "signature" else ""


def _describe(entry: NameRecord, tvm_version: str) -> NameOut:
    table, last, move = bundled(), entry.spans[-1], entry.move
    # The newest release is read from a wheel, which has little of the C++.
    known = table.with_cpp if entry.kind in ("function", "type") else table.releases
    in_newest = known[-1] in entry.releases
    successor, is_sure = (move.to, move.sure) if move else (None, False)
    newest = max(known_releases())
    if entry.kind == "python" and not (now := successor_of(entry.name, newest)).gone:
        in_newest = now.name == entry.name and (in_newest or entry.name.startswith("tvm.script."))
        if now.name != entry.name or in_newest:
            successor, is_sure = (None, False) if in_newest else (now.name, True)
    return NameOut(
        name=entry.name,
        kind=entry.kind,
        importer=entry.importer,
        releases=in_words(entry.releases, table.releases),
        in_newest=in_newest,
        successor=successor,
        successor_is_sure=is_sure,
        parameters=_parameters(entry, tvm_version),
        url=table.url(last.releases[-1], last.path),
    )
