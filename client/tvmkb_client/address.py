"""The address of the site to use: from `--site`, from TVMKB_URL, or from a local `tvmkb up`."""

import argparse
import os
from contextlib import suppress

from tvmkb_client.datadir import data_path


def add_site_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--site", "--url", help="default: TVMKB_URL, or the local `tvmkb up`")


def site_url(given: str | None) -> str:
    local = "http://127.0.0.1:8000"
    with suppress(OSError):
        local = (data_path() / "url").read_text()
    return (given or os.environ.get("TVMKB_URL") or local).strip().rstrip("/")
