import subprocess
import sys
import zipfile
from pathlib import Path

from django.core.management import call_command

ROOT = Path(__file__).parents[3]


def test_no_migration_is_missing(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes" in capsys.readouterr().out


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    places = {name: f"kb/bundled/{name}" for name in ("templates", "static", "fixtures")}
    places |= {name: Path(name).name for name in ("kb", "matcher", "runner", "client/tvmkb_client")}
    for folder, place in places.items():
        packed = tmp_path / "site" / place
        for file in (ROOT / folder).rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                assert (packed / file.relative_to(ROOT / folder)).exists()
    find = [sys.executable, "-m", "kb", "findstatic", "site.css"]
    found = subprocess.run(find, cwd=tmp_path / "site", capture_output=True, text=True)
    assert "site/kb/bundled/static/site.css" in found.stdout
