"""Code that the tests give to each rule. A file here has the examples for one kind of rule."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field

RELAY_RUNTIME, RELAX_RUNTIME = "relay-0.19", "relax-0.27"


@dataclass(frozen=True)
class Example:
    """With neither ``error`` nor ``shows``, the rule must leave the code alone.

    Usual imports, such as ``relay`` and ``np``, may be left out.
    """

    code: str
    error: str = ""
    """Part of the error that the code raises on ``runtime``. After the rule, it must pass."""
    shows: str = ""
    """Text that the result must hold."""
    params: Mapping[str, str] = field(default_factory=dict)
    runtime: str = RELAY_RUNTIME

    @property
    def source(self) -> str:
        return textwrap.dedent(self.code[1:]) if self.code.startswith("\n") else self.code
