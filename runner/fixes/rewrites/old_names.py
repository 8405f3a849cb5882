"""Rewrites that use the upgrade engine."""

from matcher.source.names.renames import Family, renamed
from matcher.source.names.successors import Successor
from runner.editing.rules import Parameter
from runner.fixes.registry import rule
from runner.upgrade.context import Upgrade
from runner.upgrade.engine import apply_rules
from runner.upgrade.rules.moved_names import moved_names

_API = Parameter(r"(tvm|topi)(\.[A-Za-z_]\w*)*", "a full name, such as tvm.runtime.load_module")


@rule()
def update_apis(script: Upgrade) -> None:
    """Ports the script to the runtime's release, as ``tvmkb port`` does."""
    apply_rules(script)


@rule(params={"old": _API, "new": _API})
def rename_api(script: Upgrade, old: str, new: str) -> None:
    """Renames one function, class or module, with its imports."""
    moved_names(script, lambda name: Successor(renamed(name, [Family(names={old: new})])))
