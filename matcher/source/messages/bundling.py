"""Makes the index that the package ships. It holds facts only: no excerpts and no commits."""

from collections.abc import Iterable
from typing import NamedTuple

from matcher.source.extract.files import is_cmake, parse
from matcher.source.extract.records import ParsedFile
from matcher.source.installed import Installed
from matcher.source.messages.index import pack
from matcher.source.messages.lineage import Lineage
from matcher.source.messages.words import pack_words, words_in
from matcher.source.repository import Repository
from matcher.source.trees import read_releases


class _Read(NamedTuple):
    parsed: ParsedFile
    words: frozenset[str]


def bundle(tvm: Repository, ffi: Repository, runtimes: Iterable[Installed]) -> tuple[bytes, bytes]:
    """The files of the index and of the words."""
    releases, words, lineage = [], [], Lineage(excerpts=False)
    for release, files in read_releases(_read, tvm, runtimes, ffi):
        releases.append(release)
        lineage.add(release.name, {path: file.parsed for path, file in files.items()})
        words.append({word for file in files.values() for word in file.words})
    return pack(releases, lineage, effort=9), pack_words(words)


def _read(path: str, source: bytes) -> _Read:
    return _Read(ParsedFile() if is_cmake(path) else parse(path, source), words_in(source))
