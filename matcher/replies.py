"""An answer in words: Markdown for a forum or a CI summary, or plain text for a terminal."""

from collections.abc import Iterable, Iterator
from textwrap import indent, shorten
from typing import Literal

from matcher.answer import Answer, Explanation, Finding, Match, ShownCase, ShownFix, ShownReport
from matcher.logs.credentials import without_secrets
from matcher.logs.redact import redact
from matcher.text import markdown

Form = Literal["markdown", "text", "short"]

_MOST_REPORTS = 3
_MOST_SHORT_FACTS = 3
_LONGEST_ERROR = 2000
_LONGEST_LOG = 8000
_LONGEST_SHORT_ERROR = 300


def render(answer: Answer, form: Form) -> str:
    """Render a full answer. For a terminal the main error comes last, to stay on screen."""
    if form == "markdown":
        return _Markdown().rule.join(map(_Markdown().with_error, answer.findings))
    plain = _Plain()
    if form == "text":
        return plain.rule.join(map(plain.with_error, reversed(answer.findings)))
    others = "\n".join(map(_in_one_line, reversed(answer.other_errors)))
    return _joined([others, _cut(str(answer.error), _LONGEST_SHORT_ERROR), *plain.short(answer)])


def brief(answer: Answer, script: str = "") -> str:
    """A prompt for a language model: the redacted log, the release, the script and our answer."""
    log = redact(answer.logged.context or str(answer.error))[-_LONGEST_LOG:]
    # A reply gives only a case's summary, and a model has no way to follow the link.
    causes = [m.case.cause for m in answer.claimed if m.case and len(answer.claimed) == 1]
    replies = [_Markdown().finding(each) for each in answer.findings[:2]]
    known = _joined([*replies, *(f"The case's cause in full: {redact(each)}" for each in causes)])
    wanted = "Give the whole corrected script, and keep its checks." if script else ""
    parts = [
        f"I have an error in Apache TVM {answer.tvm_version or '(release unknown)'}. "
        f"What is its cause, and what is the fix? {wanted}".strip(),
        f"## The error\n\n{markdown.block(log)}",
        script and f"## The script\n\n{markdown.block(without_secrets(script), 'python')}",
        known and f"## What tvmkb knows of it\n\n{markdown.block(known)}",
    ]
    return _joined(parts)


def finding_reply(finding: Finding) -> str:
    """Every layer as Markdown that may be posted; empty if nothing is known."""
    reply = _Markdown().layers(finding)
    return reply and f"{reply}\n"


def case_reply(case: ShownCase) -> str:
    return _joined(_Markdown().case_parts(case)) + "\n"


class _Plain:
    """Writes the layers of an answer. A subclass changes only how each piece is marked up."""

    rule = f"\n\n{'-' * 72}\n\n"

    def text(self, words: str) -> str:
        return words

    def label(self, words: str) -> str:
        return words

    def link(self, title: str, url: str) -> str:
        return f"{title} <{url}>"

    def block(self, lines: str, language: str) -> str:
        return lines.rstrip()

    def public(self, words: str) -> str:
        """Prepare text from the asker's log for output. Markdown output redacts it."""
        return words

    def with_error(self, finding: Finding) -> str:
        error = self.public(str(finding.error)[: 2 * _LONGEST_ERROR])
        known = self.finding(finding) or f"{finding.heading}."
        return _joined([self.block(_cut(error, _LONGEST_ERROR), "text"), known])

    def finding(self, finding: Finding) -> str:
        return self.layers(finding)

    def case(self, case: ShownCase) -> str:
        return _joined(self.case_parts(case))

    def layers(self, finding: Finding) -> str:
        cases, explanation = list(self._cases(finding)), self._explanation(finding.explanation)
        facts = self._list(
            "From TVM's source:",
            (
                f"{self.text(self.public(f.text))} {self.link('Proof', f.url)}"
                for f in finding.facts
            ),
        )
        reports = self._list(
            "Others who met this error (their fixes were not run):",
            map(self._report, finding.reports[:_MOST_REPORTS]),
        )
        is_case_first = finding.claimed and not finding.leads_with_explanation
        general = [facts, explanation] if finding.leads_with_facts else [explanation, facts]
        layers = [*cases, *general] if is_case_first else [*general, *cases]
        return _joined([*layers, reports, self._origin(finding)])

    def short(self, finding: Finding) -> Iterator[str]:
        """The cause, the fix and a link."""
        facts = "\n".join(f"- {fact.text}" for fact in finding.facts[:_MOST_SHORT_FACTS])
        if finding.verdict == "known" and (case := finding.matches[0].case):
            yield from (facts, f"{finding.heading}: {case.title}", case.version_note)
            yield from (f"Cause: {case.summary}", self._fix(case.fixes[0]), case.url)
            return
        if not (finding.claimed or finding.explanation or facts):
            yield "No known case."
        note = self._explanation(finding.explanation) if finding.leads_with_explanation else ""
        if (
            finding.leads_with_facts
            and finding.explanation
            and finding.explanation.scope != "message"
        ):
            note = ""  # It is only about the place, and the facts name the fault.
        yield from (facts, note) if finding.leads_with_facts else (note, facts)
        if finding.is_possibility and (case := finding.matches[0].case):
            yield f"One possible cause: {case.title}\n{case.question or case.summary}"
            yield from (case.version_note, f"{self._fix(case.fixes[0])}\n{case.url}")
        elif finding.claimed or not (finding.explanation or facts):
            yield from self._cases(finding)
        if not (finding.claimed or finding.explanation):
            yield self._list("Someone who met it:", map(self._report, finding.reports[:1]))
            yield self._origin(finding)

    def case_parts(self, case: ShownCase) -> Iterator[str]:
        """The cause, the best fix in full with its evidence, the other fixes and a link."""
        best, *others = case.fixes
        yield self.text(case.version_note)
        yield f"{self.label('Cause:')} {self.cause(case)}"
        yield self._fix(best)
        if best.diff:
            yield "For example:" if best.is_example else "In our reproduction, the change is:"
            yield self.block(best.diff, "diff")
        yield best.cost and f"{self.label('Cost:')} {best.cost}"
        ran = best.proof and f"(TVM {best.proof.tvm_version}, {best.proof.date})"
        yield f"{self.label('Evidence:')} {best.meaning} {self.text(ran or '')}".rstrip()
        yield self._list("Other fixes:", (self._other_fix(fix, case.url) for fix in others))
        yield case.still_failing and f"{self.label('If it still fails:')} {case.still_failing}"
        yield case.url

    def cause(self, case: ShownCase) -> str:
        return case.cause

    def _cases(self, finding: Finding) -> Iterator[str]:
        first = finding.matches[0] if finding.matches else None
        if first and first.case and len(finding.claimed) == 1:
            heading = "One possible cause:" if finding.is_possibility else "Known case:"
            question = first.question if finding.is_possibility else ""
            parts = [f"{self.label(heading)} {self.text(first.title)}", question]
            yield self._with_public_values(first, _joined([*parts, self.case(first.case)]))
        elif finding.claimed:
            heading = "Known message, several causes. The log does not tell which:"
            yield self._list(heading, (self._offer(m, m.question) for m in finding.matches))
        else:
            heading = "No known case. These are related, but not claimed to be your error:"
            yield self._list(heading, (self._offer(match, "") for match in finding.matches))

    def _offer(self, match: Match, question: str) -> str:
        hint = self._with_public_values(
            match, " ".join(question.split()) or self.text(match.summary)
        )
        notice = self.text(match.version_note)
        return f"{self.link(match.title, match.url)} ({match.evidence})\n{hint} {notice}".rstrip()

    def _with_public_values(self, match: Match, prose: str) -> str:
        """The prose, with each value that it quotes from the log made fit to publish."""
        for value in match.values.values():
            shown = " ".join(value.replace("`", "'").split())
            prose = prose.replace(shown, self.public(shown))
        return prose

    def _fix(self, fix: ShownFix) -> str:
        label = self.label(f"Fix ({_fix_labels(fix)}):")
        return _joined([f"{label} {self.text(fix.title)}", fix.more])

    def _other_fix(self, fix: ShownFix, url: str) -> str:
        """Another fix, with its whole body, since that says when the fix applies."""
        title = f"{self.link(fix.title, f'{url}#fix-{fix.key}')} ({_fix_labels(fix)})"
        return _joined([title, fix.more, fix.cost and f"Cost: {fix.cost}"])

    def _explanation(self, note: Explanation | None) -> str:
        if note is None:
            return ""
        return _joined(
            [
                f"{self.label(f'{note.heading}:')} {self.public(note.text)}",
                f"{note.caveat}\n{note.url}",
            ]
        )

    def _report(self, report: ShownReport) -> str:
        state = f"fixed in {report.fixed_in}" if report.fixed_in else report.state
        about = ", ".join(str(part) for part in (report.year, state) if part and part != "unknown")
        title = f"{self.link(report.title, report.url)} {about and f'({self.text(about)})'}"
        fix = report.fix_url and self.link("The fix", report.fix_url)
        quoted = report.quotation and f"{report.quotation_basis} “{report.quotation}”"
        return f"{title.rstrip()}\n{self.text(report.resolution or quoted)} {fix}".rstrip()

    def _origin(self, finding: Finding) -> str:
        if not finding.origins or (origin := finding.origins[0]).kind == "frame":
            return ""
        label = "Raised in:" if origin.exact and not origin.alternatives else "Perhaps raised in:"
        place = self.link(f"`{origin.file}:{origin.line}`", origin.url)
        return f"{self.label(label)} {place}. TVM has the message in {origin.releases_in_words}."

    def _list(self, heading: str, items: Iterable[str]) -> str:
        lines = "\n".join(f"- {indent(item, '  ').lstrip()}" for item in items)
        return lines and f"{self.label(heading)}\n\n{lines}"


class _Markdown(_Plain):
    """Markdown for posting: other people's words are escaped, and the log's are redacted."""

    rule = "\n\n---\n\n"

    def text(self, words: str) -> str:
        return markdown.text(words)

    def label(self, words: str) -> str:
        return f"**{markdown.text(words)}**"

    def link(self, title: str, url: str) -> str:
        return markdown.link(title, url)

    def block(self, lines: str, language: str) -> str:
        return markdown.block(lines, language)

    def public(self, words: str) -> str:
        return redact(words)

    def cause(self, case: ShownCase) -> str:
        return markdown.text(case.quoted_summary)

    # A case and a finding each hold their Markdown already.

    def case(self, case: ShownCase) -> str:
        return case.forum_reply.removesuffix("\n")

    def finding(self, finding: Finding) -> str:
        return (finding.forum_reply or "").removesuffix("\n")


def _in_one_line(finding: Finding) -> str:
    if finding.verdict == "known":
        meaning = f"{finding.matches[0].title} <{finding.matches[0].url}>"
    elif finding.explanation:
        meaning = f"<{finding.explanation.url}>"
    else:
        meaning = ""
    error = shorten(str(finding.error)[:_LONGEST_SHORT_ERROR], 80, placeholder=" …")
    return f"{'Warning' if finding.is_warning else 'Also'}: {error} {meaning and f'-> {meaning}'}"


def _fix_labels(fix: ShownFix) -> str:
    evidence = ", ".join(filter(None, (fix.evidence, fix.depth)))
    misfit = "not for your TVM" if fix.applies is False else ""
    return "; ".join(filter(None, (evidence, fix.releases, misfit)))


def _cut(error: str, length: int) -> str:
    kept = "\n".join(error[:length].split("\n")[: length // 60])
    return error if kept == error else f"{kept.rstrip()} …"


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
