"""What a repair, a rewrite and a porting rule have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Parameter:
    """The form of a rewrite's parameter. It is strict, since the value is written into code."""

    pattern: str
    expected: str
    required: bool = True

    def optional(self) -> "Parameter":
        return replace(self, required=False)


@dataclass(frozen=True)
class Rule:
    apply: Callable[..., None]
    releases: str = ""
    """The releases on which the rule applies, such as ``<0.20``; empty for all."""
    params: Mapping[str, Parameter] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.apply.__name__

    @property
    def summary(self) -> str:
        """The first paragraph of the function's docstring, which users see."""
        docstring = self.apply.__doc__ or ""
        return " ".join(docstring.partition("\n\n")[0].split()).replace("``", "`")
