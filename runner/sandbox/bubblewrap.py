"""Find a bubblewrap that is new enough, or install one."""

import functools
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from packaging.version import Version

from matcher.releases import parse_release
from runner.conda import install_once

# Earlier releases follow symbolic links while they set up mounts. conda-forge's may be one of
# them, which is safe here because every mount is made before a snippet exists.
PREFERRED = Version("0.12")
FOLDER = ".bubblewrap"


def find(runtimes: Path) -> Path | None:
    """Find bubblewrap.

    The system's comes first, since distributions allow user namespaces by the program's path.
    """
    prefix = runtimes / FOLDER
    return _system() or (prefix / "bin" / "bwrap" if (prefix / "complete").exists() else None)


def provide(runtimes: Path, report: Callable[[str], object]) -> None:
    """Install bubblewrap in the runtimes' folder if there is none. The caller holds the lock."""
    if find(runtimes) is None:
        report("Installing bubblewrap")
        install_once(runtimes / FOLDER / "complete", ["bubblewrap>=0.10"])


@functools.cache
def _system() -> Path | None:
    if (path := shutil.which("bwrap")) is None:
        return None
    version = parse_release(
        subprocess.run([path, "--version"], capture_output=True).stdout.decode()
    )
    return Path(path) if version and version >= PREFERRED else None
