"""Read the files of every release, for the bundled index and the table of names."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from matcher.source.checkouts import FFI_FOLDER, OFFICIAL, Checkout
from matcher.source.extract.files import is_cmake, is_source
from matcher.source.installed import Installed
from matcher.source.repository import Repository

_T = TypeVar("_T")


def read_releases(
    read: Callable[[str, bytes], _T],
    tvm: Repository,
    packages: Iterable[Installed],
    ffi: Repository | None = None,
) -> Iterator[tuple[Checkout, dict[str, _T]]]:
    """The clone's releases, then the installed ones that are newer, each with its files by path.

    ``read`` gets a file's path and content. It is not called again while the file is unchanged.
    With ``ffi``, each release also has the files of the tvm-ffi commit that it pins.
    """
    known: dict[tuple[str, str], _T] = {}
    for release in tvm.releases(OFFICIAL):
        sources = [(tvm, release, "")]
        if ffi and (pinned := tvm.submodule(release, FFI_FOLDER)):
            sources.append((ffi, replace(release, commit=pinned), FFI_FOLDER))
            release = replace(release, ffi_ref=pinned)
        before, known = known, {}
        for repository, checkout, prefix in sources:
            blobs = repository.files(checkout, lambda path: is_source(path) or is_cmake(path))
            new = {
                path: blob for path, blob in blobs.items() if (prefix + path, blob) not in before
            }
            for (path, blob), source in zip(
                new.items(), repository.read(new.values()), strict=True
            ):
                before[prefix + path, blob] = read(path, source or b"")
            known |= {(prefix + p, blob): before[prefix + p, blob] for p, blob in blobs.items()}
        yield release, {path: file for (path, _), file in known.items()}
    for package in sorted(packages, key=lambda each: each.checkout.release):
        if package.checkout.release > release.release:
            release = package.checkout
            yield release, {path: read(path, f.read_bytes()) for path, f in package.files.items()}
