"""The part of a case that matching needs, small enough to hold every case in memory."""

from dataclasses import dataclass
from typing import Any, Self

from packaging.specifiers import SpecifierSet

from matcher.casefiles.schema import CaseContent, Message
from matcher.casefiles.values import in_plain_text
from matcher.releases import Release
from matcher.text.masking import VARIABLE, signature
from matcher.text.normalising import squash
from matcher.text.templates import TemplatePattern, compile_template, spellings

_EMBEDDED_SPELLINGS = 3
_LONGEST_TEXT = 5000
_NEEDS_TYPE = 12
"""A message with fewer letters, such as a KeyError's, means nothing without its type."""
_INTERCHANGEABLE_TYPES = {"", "TVMError", "InternalError", "Error"}


@dataclass(frozen=True, slots=True)
class Profile:
    templates: tuple[str, ...]
    about: str = ""
    """The case in its author's words."""
    requires: tuple[str, ...] = ()
    decides: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    affected: str = ""
    """The releases in which it can occur. None of them has its fix."""
    warning: bool = False
    reports: int = 0
    """How many sources the case cites: a rough measure of how often people meet it."""
    activities: tuple[str, ...] = ()
    general: tuple[str, ...] = ()
    """Those of the templates that other causes print too."""
    prose: str = ""
    """Its question, cause, fixes and cues."""
    samples: tuple[str, ...] = ()
    """Its example logs, its reproduction, and the source files that it cites."""

    @classmethod
    def of(cls, content: CaseContent) -> Self:
        return cls(
            templates=tuple(dict.fromkeys(_template(message) for message in content.messages)),
            about=f"{content.title}. {in_plain_text(content.summary)}",
            requires=content.cues.requires,
            decides=content.cues.decides,
            excludes=content.cues.excludes,
            affected=_before_fix(content.affected, content.fixed_in),
            warning=content.severity == "warning",
            reports=len(content.sources),
            activities=content.activities,
            general=tuple(_template(message) for message in content.messages if message.general),
            prose=_prose(content),
            samples=_samples(content),
        )

    @property
    def all_spellings(self) -> list[str]:
        return [spelling for template in self.templates for spelling in spellings(template)]

    @property
    def patterns(self) -> list[TemplatePattern]:
        return [pattern for template in self.templates for pattern in compile_template(template)]

    def is_general(self, spelling: str) -> bool:
        """Whether this spelling of one of the templates can have other causes."""
        return any(spelling in spellings(template) for template in self.general)

    @property
    def text(self) -> str:
        """All that the case says. Its title and summary count twice."""
        return "\n".join((self.about, self.about, *self.templates, self.prose, *self.samples))

    def signatures(self) -> list[str]:
        """The texts to embed. Further spellings of one template would add no meaning."""
        spelt = (each for text in self.templates for each in spellings(text)[:_EMBEDDED_SPELLINGS])
        return list(dict.fromkeys(signature(text) for text in (*spelt, self.about)))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Fields that an earlier release did not store take their defaults."""
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in data.items()
        }
        return cls(**fields)


def _prose(content: CaseContent) -> str:
    fixes = (f"{fix.title}\n{fix.body}" for fix in content.fixes)
    cues = (*content.cues.requires, *content.cues.decides)
    parts = (content.question, content.cause, *fixes, content.still_failing, *cues)
    return in_plain_text("\n".join(parts))[:_LONGEST_TEXT]


def _samples(content: CaseContent) -> tuple[str, ...]:
    code = content.reproduction.code if content.reproduction else ""
    files = (source.url.partition("/blob/")[2] for source in content.sources)
    return tuple(text[-_LONGEST_TEXT:] for text in (*content.examples, code, *files) if text)


def _before_fix(affected: str, fixed_in: str) -> str:
    if not fixed_in:
        return affected
    fix, parts = Release(fixed_in), SpecifierSet(affected)
    if any(part.operator == "<" and Release(part.version) <= fix for part in parts):
        return affected
    return ",".join([*sorted(str(p) for p in parts if p.operator != "<"), f"<{fix.short}"])


def _template(message: Message) -> str:
    kind = message.type.rpartition(".")[2]
    shortest = min(len(squash(spelling)) for spelling in spellings(message.text))
    if shortest >= _NEEDS_TYPE or kind in _INTERCHANGEABLE_TYPES or kind in message.text:
        return message.text
    return f"{kind}: {VARIABLE}{message.text}"
