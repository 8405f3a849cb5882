"""Writes the tables of rules in ``docs/rewrites.md``: python -m runner.rule_tables"""

import re
from pathlib import Path

from matcher.releases import describe_range
from runner.editing.rules import Rule
from runner.fixes.registry import OTHER_NAMES, rewrites
from runner.snippets.repairing import ON_PYTHON, UNTIL_PYTHON
from runner.upgrade.engine import RULES

PAGE = Path(__file__).parents[1] / "docs" / "rewrites.md"
TABLES = {
    "repairs": [Rule(each) for each in (*UNTIL_PYTHON, *ON_PYTHON)],
    "rewrites": [rule for name, rule in rewrites().items() if name not in OTHER_NAMES],
    "rules": list(RULES),
}


def with_tables(page: str) -> str:
    """The page, with a fresh table under each ``<!-- table of KIND -->``."""
    marked = r"(<!-- table of (\w+) -->\n\n)(?:\|.*\n)*"
    return re.sub(marked, lambda found: found[1] + _table(found[2]), page)


def _table(kind: str) -> str:
    rows = (f"| `{rule.name}` | {_describe(rule)} |\n" for rule in TABLES[kind])
    return f"| {kind.title().removesuffix('s')} | What it does |\n|---|---|\n{''.join(rows)}"


def _describe(rule: Rule) -> str:
    params = [
        f"`{key}` ({form.expected}{'' if form.required else '; optional'})"
        for key, form in rule.params.items()
    ]
    takes = f" Takes {', '.join(params)}." if params else ""
    bounds = f" For TVM {describe_range(rule.releases)}." if rule.releases else ""
    return rule.summary + takes + bounds


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
