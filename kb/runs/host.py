"""This machine's runtimes, and the limits that its operator set."""

from django.conf import settings

from runner.runtimes.recipes import has_wrong_ffi
from runner.runtimes.store import BUNDLED, RuntimeProblem, Store
from runner.sandbox.limits import MIB, Limits
from runner.sandbox.runtime import Runtime

DEFAULTS_LOCK = "defaults"


def store() -> Store:
    return Store(settings.RUNTIMES_DIR)


def limits() -> Limits:
    return Limits(seconds=settings.RUN_SECONDS, memory=settings.RUN_MEMORY_MB * MIB)


class StillInstalling(RuntimeProblem):
    pass


def runtime(name: str) -> Runtime:
    # Check the locks first: an installer may finish between this check and the lookup.
    its_own, defaults = store().is_installing(name), store().is_installing(DEFAULTS_LOCK)
    found = store().find(name)
    if found and not has_wrong_ffi(found):
        return found
    if its_own or (defaults and (found or name in BUNDLED)):
        raise StillInstalling(f"The runtime {name} is still being installed.")
    if found:
        raise RuntimeProblem(
            f"The runtime {name} has a tvm-ffi that its TVM crashes with. "
            "`tvmkb runtime add --defaults` repairs it."
        )
    command = "tvmkb runtime add" + (" --defaults" if name in BUNDLED else "")
    raise RuntimeProblem(f"The runtime {name} is not installed. `{command}` installs it.")


def every_runtime() -> list[Runtime]:
    """The usable runtimes. Raises StillInstalling while any runtime is being installed."""
    usable = set()
    for name in {*BUNDLED, *(each.name for each in store().installed())}:
        try:
            usable.add(runtime(name).name)
        except StillInstalling:
            raise
        except RuntimeProblem:
            continue
    return [each for each in store().installed() if each.name in usable]
