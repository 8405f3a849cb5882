"""The parts of an error in which messages and cues are looked for."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from matcher.logs.signs import lacks_sign, names_tvm
from matcher.logs.types import LoggedError
from matcher.text.normalising import NormalisedText

_MAX_MESSAGE = 6000
_MAX_RELATED = 20
# A traceback quotes source code, which can hold the text of an error that was never raised.
_QUOTED_SOURCE = re.compile(
    r"""^[ \t>-]*(?:\d+[ \t]{2,}.*
                  |(?:raise|assert|if|elif|except|print|warnings\.warn|logg\w+\.\w+)[ (].*["'].*
                  |\w+[ ]\+?=[ ]\(?f?["'].*
                  |[ ]{4}f?["'].*)$""",
    re.MULTILINE | re.VERBOSE,
)


class Section(IntEnum):
    """Where in an error some text is, from the strongest evidence to the weakest."""

    MESSAGE = 0
    RELATED = 1
    NEARBY = 2


@dataclass(frozen=True)
class Passages:
    """One error's texts, normalised when first needed, and the activities that its log shows."""

    error: LoggedError
    activities: frozenset[str] = frozenset()
    from_tvm: bool = False
    """The code is known to use TVM, so the log need not show it."""
    use_cues: bool = True

    @cached_property
    def message(self) -> NormalisedText:
        return NormalisedText(f"{self.error.type}: {self.error.message[:_MAX_MESSAGE]}")

    @cached_property
    def related(self) -> NormalisedText:
        return NormalisedText(
            "\n".join(text[:_MAX_MESSAGE] for text in self.error.related[:_MAX_RELATED])
        )

    @cached_property
    def nearby(self) -> NormalisedText:
        return NormalisedText(_QUOTED_SOURCE.sub("", self.error.context))

    @cached_property
    def everything(self) -> NormalisedText:
        """Where cues are looked for."""
        error = self.error
        frames = (f"{frame.file} in {frame.function}" for frame in error.frames)
        said = (f"{error.type}: {error.message}", *error.related)
        return NormalisedText("\n".join((error.context, *frames, *said)))

    @cached_property
    def lacks_sign(self) -> bool:
        return not self.from_tvm and lacks_sign(self.error)

    @cached_property
    def has_tvm_frames(self) -> bool:
        return any(names_tvm(frame.file) for frame in self.error.frames)

    def at(self, section: Section) -> NormalisedText:
        if section is Section.MESSAGE:
            return self.message
        return self.related if section is Section.RELATED else self.nearby
