"""A visitor's request for a run, and how their paste becomes a script for a runtime."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matcher.casefiles.schema import CaseContent, Reproduction
from matcher.logs.types import LoggedError
from matcher.releases import in_range, parse_release, series_of
from runner.bounded import repair
from runner.editing.results import Repaired
from runner.reproduce.same_failure import headline
from runner.runtimes.store import BUNDLED
from runner.sandbox.runtime import Runtime

_BEFORE_IMPORT = re.compile(r"\b(environ|putenv|sys\.path|sys\.modules)\b")
_ABOUT_IMPORTS = re.compile(r"^(ImportError|ModuleNotFoundError|AttributeError: module)")


@dataclass(frozen=True)
class Suspect:
    """A case that may explain an error."""

    slug: str
    content: CaseContent


@dataclass(frozen=True)
class Question:
    snippet: str
    patched: str = ""
    """The visitor's own edit, to be tried instead of the cases' fixes."""
    suspects: tuple[Suspect, ...] = ()
    """The case that the visitor named, then those that their log matched."""
    error: LoggedError | None = None
    tvm_version: str | None = None
    target: str | None = None
    attachments: tuple[str, ...] = ()
    verbatim: bool = False
    """The snippet is our own script for an attached model: it is neither repaired nor patched."""

    @property
    def reproduction(self) -> Reproduction | None:
        """The first suspect's reproduction, if that is what the snippet is."""
        own = self.suspects[0].content.reproduction if self.suspects else None
        return own if own and own.code.strip() == self.snippet.strip() else None

    @property
    def names_an_error(self) -> bool:
        return bool(self.error or self.suspects)

    @property
    def needs_cold_start(self) -> bool:
        """Whether a warm jail, which has imported TVM's submodules, could change the result."""
        if self.reproduction:
            return self.reproduction.cold
        return bool(
            any(s.content.reproduction and s.content.reproduction.cold for s in self.suspects)
            or _BEFORE_IMPORT.search(self.snippet + self.patched)
            or (self.error and _ABOUT_IMPORTS.match(headline(self.error)))
        )

    def prepare(self, text: str, tvm_version: str | None, port: bool = True) -> Repaired:
        """The snippet or its edit, repaired; with ``port``, also ported to that release."""
        if self.reproduction or self.verbatim:
            return Repaired(text)
        case = self.suspects[0].content if self.suspects else None
        if self.error:
            asked_about = headline(self.error)
        else:
            asked_about = "\n".join(message.text for message in case.messages) if case else ""
        target = self.target or (_target_of(case) if case else None)
        repaired = repair(text, asked_about=asked_about, target=target, runtime=tvm_version)
        if repaired.porting_notes and not port:
            repairs = repaired.repairs[: -repaired.porting_notes]
            repaired = Repaired(repaired.before_porting, repairs, repaired.runtime_hint)
        for name in self.attachments:
            path = rf"""(?<=["'])[^"'\n]{{0,300}}[/\\]{re.escape(name)}(?=["'])"""
            source, count = re.subn(path, name, repaired.source)
            if count:
                repairs = (*repaired.repairs, f"Pointed the path of `{name}` at the attachment.")
                repaired = dataclasses.replace(repaired, source=source, repairs=repairs)
        return repaired


def choose_runtime(
    question: Question, installed: Sequence[Runtime], elsewhere: Mapping[str, str] = {}
) -> str:
    """The runtime nearest the log's version; without one, the one that the code is written for.

    Bundled runtimes count even before they are installed, so that a snippet waits for the
    right one instead of failing on the wrong one, unless another runtime has that release.
    ``elsewhere`` holds the TVM versions of runtimes that other machines have, by name.
    """
    if question.reproduction:
        return question.reproduction.runtime
    own = {r.name: r.tvm_version for r in installed}
    own |= {name: version for name, version in elsewhere.items() if name not in own}
    by_release = {series_of(version): name for name, version in own.items()}
    standing_in = {
        name: name if name in own else by_release.get(series_of(name), name) for name in BUNDLED
    }
    versions = {name: name for name in standing_in.values()} | own
    case = question.suspects[0].content if question.suspects else None
    affected = [name for name in versions if case and in_range(versions[name], case.affected)]
    names = affected or list(versions)
    if parse_release(question.tvm_version):
        wanted = series_of(question.tvm_version)
        return min(names, key=lambda name: abs(series_of(versions[name]) - wanted))
    if question.verbatim:
        return max(names, key=lambda name: series_of(versions[name]))
    hint = question.prepare(question.snippet, None).runtime_hint
    preferred = [name for name in BUNDLED if hint and name.startswith(hint)]
    preferred += [case.reproduction.runtime] if case and case.reproduction else []
    preferred = [standing_in.get(name, name) for name in preferred]
    return next(name for name in [*preferred, *names] if name in names)


def _target_of(case: CaseContent) -> str | None:
    """For printed Relay that comes with no log: the target on which the case happens."""
    kind = next((kind for kind in case.targets if kind in ("llvm", "cuda", "opencl")), None)
    options = [cue for cue in case.cues.decides if re.fullmatch(r"-\w+=[\w.+-]+", cue)]
    return kind and " ".join([kind, *options[:1]])
