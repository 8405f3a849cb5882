"""Install conda-forge packages into a folder, with no conda on the machine."""

import asyncio
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


class InstallError(RuntimeError):
    pass


def install_once(marker: Path, specs: Sequence[str], stamp: str = "") -> Path:
    """Install packages in the folder of the file ``marker``, unless that file holds ``stamp``.

    The marker is written last, so an interrupted install starts again. Returns the folder.
    """
    prefix = marker.parent
    if is_installed(marker, stamp):
        return prefix
    shutil.rmtree(prefix, ignore_errors=True)
    prefix.mkdir(parents=True)
    try:
        # Beside the prefix, so that files are hard-linked and nothing is left in a home folder.
        with readable_by_all(), TemporaryDirectory(dir=prefix, prefix=".download-") as cache:
            asyncio.run(_install(prefix, specs, Path(cache)))
    except Exception as error:  # rattler's errors share no base class
        raise InstallError(f"Could not install {', '.join(specs)}: {error}") from error
    marker.write_text(stamp, "utf-8")
    return prefix


def is_installed(marker: Path, stamp: str = "") -> bool:
    return marker.exists() and marker.read_text("utf-8") == stamp


async def _install(prefix: Path, specs: Sequence[str], cache: Path) -> None:
    import rattler  # Slow to import, and needed only on a first start.

    records = await rattler.solve(
        [os.environ.get("TVMKB_CONDA_CHANNEL", "conda-forge")],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=cache / "pkgs", execute_link_scripts=False, show_progress=False
    )


@contextmanager
def readable_by_all() -> Iterator[None]:
    """Make new files readable by all. Under root, these programs run as another user."""
    previous = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(previous)
