from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from kb.cases.models import Alias, Case, Verification
from kb.search.embedder import current_model
from kb.search.evaluation import trials
from kb.search.evaluation.baselines import baselines
from kb.search.evaluation.labelled import LabelledLog, Tally, read_labelled
from kb.search.snapshot import current_matcher
from matcher.ranking.verdicts import Judgement
from matcher.text.files import FileError

_COLUMNS = ("Right first", "And known/several", "Wrongly claimed", "Mean of several")


class Command(BaseCommand):
    help = "Score the matcher on labelled logs, against the published cases."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, help="JSON lines with log, fault (a slug or null), also and url"
        )
        parser.add_argument("--quick", action="store_true", help="only the score and the misses")

    def handle(self, *args: Any, file: Path, quick: bool, **options: Any) -> None:
        published = Case.objects.published()
        self.slugs = {str(pk): slug for pk, slug in published.values_list("pk", "slug")}
        if not self.slugs:
            raise CommandError("No case is published. Run `tvmkb prepare` first.")
        aliases = Alias.objects.filter(case__in=published).values_list("slug", "case")
        ids = {slug: str(pk) for slug, pk in aliases} | {s: pk for pk, s in self.slugs.items()}
        try:
            samples = read_labelled(file, ids)
        except FileError as error:
            raise CommandError(str(error)) from error

        self.matcher = current_matcher()
        judged = [trials.judge(self.matcher, sample.log) for sample in samples]
        tally = Tally.of(samples, judged)
        self._say(f"{tally.logs} logs, {tally.with_case} with a case; {len(self.slugs)} cases.")
        if self.matcher.neighbours is None:
            self._say("No embeddings are indexed, so matching is by wording alone.")
        self._table({"tvmkb": tally})
        self._misses(samples, judged)
        if not quick:
            self._compare(samples, judged)

    def _compare(self, samples: Sequence[LabelledLog], judged: Sequence[Judgement]) -> None:
        profiles = {case: self.matcher.index[case] for case in self.slugs}
        self._say("\nBaselines, each at its best threshold for 3% wrong:")
        self._table(baselines(samples, profiles, current_model()))
        self._say("\nWithout one signal:")
        self._table(trials.ablations(self.matcher, samples))

        forms = trials.mangled(self.matcher, samples)
        pooled = [each for form in forms.values() for each in form]
        rows = {f"Mangled, all {len(forms)} ways": Tally.of([*samples] * len(forms), pooled)}
        for name, form in forms.items():
            if Tally.of(samples, form) != Tally.of(samples, judged):
                rows[f"  {name}"] = Tally.of(samples, form)
        rows["Buried in a long log"] = Tally.of(samples, trials.buried(self.matcher, samples))
        self._say("\nThe same logs, damaged (a way of mangling is listed if it changes a figure):")
        self._table(rows)

        recorded = {str(pk): text for pk, text in Verification.objects.values_list("case", "error")}
        self._left_out("these logs", [sample for sample in samples if sample.right])
        self._left_out("each case's own error", trials.own_messages(profiles, self.slugs, recorded))

    def _left_out(self, title: str, samples: Sequence[LabelledLog]) -> None:
        confusions = list(trials.left_out(self.matcher, samples))
        unrelated = [each for each in confusions if not each.shares_message]
        self._say(
            f"\nWith the right case left out, on {title}: {len(unrelated)} of {len(samples)} are "
            f"known as another case, and {len(confusions) - len(unrelated)} as one that shares "
            "the message."
        )
        for each in unrelated:
            self._say(f"  {each.sample.fault} is known as {self.slugs[each.case]}")

    def _misses(self, samples: Sequence[LabelledLog], judged: Sequence[Judgement]) -> None:
        for sample, found in zip(samples, judged, strict=True):
            wrong = sample.wrongly_claimed(found)
            if not wrong and (not sample.fault or (found.claimed and sample.right_first(found))):
                continue
            wanted = sample.fault or "no case"
            wanted += " (not published)" if sample.fault and not sample.right else ""
            shown = ", ".join(self.slugs.get(each.case, each.case) for each in found.ranked)
            label = "WRONG" if wrong else "unsure" if sample.right_first(found) else "missed"
            got = f"{found.verdict} {shown}".strip()
            self._say(f"{label:6} line {sample.line}: wanted {wanted}, got {got}  {sample.url}")

    def _table(self, rows: Mapping[str, Tally]) -> None:
        self._say(" " * 30 + "".join(f"{column:>20}" for column in _COLUMNS))
        for name, tally in rows.items():
            cells = (
                _share(tally.first, tally.with_case),
                _share(tally.confident, tally.with_case),
                _share(tally.wrong, tally.logs),
                f"{mean(tally.several):.1f} ({len(tally.several)} logs)" if tally.several else "-",
            )
            self._say(f"{name:30}" + "".join(f"{cell:>20}" for cell in cells))

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def _share(count: int, total: int) -> str:
    return f"{count}/{total} {count / total:6.1%}" if total else "-"
