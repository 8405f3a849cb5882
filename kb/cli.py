"""The `tvmkb` command. Imports are lazy, so that `ask` starts quickly."""

import atexit
import gc
import os
import signal
import sys
from contextlib import ExitStack
from importlib import import_module

from tvmkb_client import cli as client

USAGE = f"""\
{client.USAGE}

  up              Install what is missing and serve the site on 127.0.0.1
  doctor          Check the database, model, sandbox and runtimes
  runtime         List, add or remove TVM runtimes
  verify          Run the cases' reproductions and record the evidence
  evaluate        Score the matcher on labelled logs
  origins         Index the messages in TVM's source
  notes           Check the notes on TVM's errors, or list those to write
  reports sync    Bring the reports up to date from GitHub and Discourse
  export, import  Write or read cases as folders, with the reports
  import-thread   Make drafts from a forum thread, an issue or a mail
  user            Create an account, or change its role or password
  prepare         Migrate, fetch the model and load the bundled cases
  web, worker     Run one part of a production set-up
  cleanup         Delete what has expired now; workers do it hourly
  backup, restore Save or restore the database

Django's own commands work too, as in manage.py."""

_WITHOUT_DATABASE = {
    "help",
    "-h",
    "--help",
    "--folder",
    "runtime",
    "notes",
    "doctor",
    "collectstatic",
    "findstatic",
    "origins table",
    "origins bundle",
    "origins interface",
}


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help", "--version", *client.COMMANDS):
        client.main(USAGE)
    elif command == "up":
        sys.exit(import_module("kb.local.up").main(sys.argv[2:]))
    else:
        manage(["tvmkb", command.replace("-", "_"), *sys.argv[2:]])


def manage(argv: list[str]) -> None:
    """Run a Django command, with the embedded PostgreSQL running until it ends."""
    # With Python's defaults, collecting garbage takes a quarter of a command's start and exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    from kb.local.paths import SetupError, data_dir
    from kb.local.postgres import Cluster

    os.environ["DJANGO_SETTINGS_MODULE"] = os.environ.get("TVMKB_SETTINGS", "kb.site.settings")
    # Leave through the `with` below, so that the server is stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    words = {*argv[1:2], " ".join(argv[1:3]), *(each for each in argv if each[:1] == "-")}
    needs_database = len(argv) > 1 and words.isdisjoint(_WITHOUT_DATABASE)
    try:
        with ExitStack() as stack:
            if needs_database and not os.environ.get("DATABASE_URL"):
                stack.enter_context(Cluster(data_dir()).running())
            import_module(os.environ["DJANGO_SETTINGS_MODULE"])  # Django would hide its errors.
            execute_from_command_line(argv)
    except (SetupError, ImproperlyConfigured) as error:
        sys.exit(f"tvmkb: {error}")
    except OperationalError as error:
        sys.exit(f"tvmkb: Cannot use the database: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
