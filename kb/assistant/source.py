"""Tools that read one release's source: from the site's clone, or else from a runtime's package."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings

from matcher.releases import series_of
from matcher.source.installed import repository_paths
from matcher.source.repository import Repository, RepositoryError
from runner.sandbox.runtime import Runtime

_MOST_HITS = 30
_LINES = 120


class SourceTools:
    def __init__(self, runtime: Runtime, version: str) -> None:
        self._clone, self._commit = Repository(settings.TVM_CLONE_DIR), ""
        with suppress(RepositoryError):
            same = (c for c in self._clone.releases("") if series_of(c.name) == series_of(version))
            self._commit = next((each.commit for each in same if "dev" not in each.name), "")
        self._package = Path(runtime.package)
        self.release = version if self._commit else runtime.tvm_version

    def search_source(self, text: str, folder: str = "") -> str:
        """Find the lines of TVM's source that hold this exact text, such as `def from_onnx`.
        `folder` narrows it, as in python/tvm/relax. The source may lack most of the C++."""
        if self._commit:
            try:
                found = self._clone.git("grep", "-nIFe", text, self._commit, "--", folder or ".")
            except RepositoryError:
                found = ""
            hits = [line.partition(":")[2] for line in found.splitlines()]
        else:
            hits = [
                f"{path}:{number}:{line}"
                for path, file in repository_paths(self._package).items()
                if path.startswith(folder)
                and text in (source := file.read_text("utf-8", "replace"))
                for number, line in enumerate(source.split("\n"), 1)
                if text in line
            ]
        shown = [hit[:240] for hit in hits[:_MOST_HITS]]
        return "\n".join([f"{len(hits)} lines in TVM {self.release}.", *shown])

    def read_source(self, path: str, line: int = 1) -> str:
        """Read 120 lines of a file of TVM's source, from `line` on. `path` is as in TVM's
        repository, such as python/tvm/relax/frontend/nn/core.py."""
        source = ""
        if self._commit:
            with suppress(RepositoryError):
                source = self._clone.git("show", f"{self._commit}:{path}")
        elif file := repository_paths(self._package).get(path):
            source = file.read_text("utf-8", "replace")
        first = max(line, 1)
        lines = enumerate(source.splitlines()[first - 1 : first - 1 + _LINES], first)
        return "\n".join(f"{number} {text[:200]}" for number, text in lines) or (
            f"The source of TVM {self.release} here has no such file or line. Use search_source."
        )
