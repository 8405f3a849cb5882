"""Keep this version's formats for later ones to read: python -m tests.upgrade.make_fixture

Run it when a release's migrations are final, and commit releases/VERSION. Never remake the folder
of a version that has been released.
"""

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from tests.instance import Instance

RELEASES = Path(__file__).with_name("releases")

if __name__ == "__main__":
    folder = RELEASES / version("tvmkb")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with Instance() as site:
        for arguments in (
            ["migrate"],
            ["shell", "-c", "from tests.upgrade import story; story.play()"],
            ["backup", folder / "backup.sql.gz"],
            ["export", folder / "cases"],
        ):
            if (done := site.command(*arguments, cwd=RELEASES.parents[2])).returncode:
                sys.exit(done.stderr)
    print(f"Wrote {folder}")
