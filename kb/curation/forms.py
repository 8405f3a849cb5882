"""The editor's fields. None is required: a draft may be incomplete, and the schema judges it."""

import json
from collections.abc import Iterable
from typing import Any, get_args

from django import forms
from django.utils.choices import CallableChoiceIterator

from kb.cases.naming import SLUG
from kb.runs.queue import runtime_names
from matcher.activity import Activity
from matcher.casefiles.schema import Category, Claim

_PLACES = {"messages": "message", "fixes": "fix", "sources": "source", "targets": "target"}
_PLACES |= {"activities": "activity", "key": "anchor", "url": "link", "body": "what to do"}
_PLACES |= {"patched": "fixed script"}


def name_of(place: Iterable[str | int]) -> str:
    """The editor's label for a field of a case's data."""
    words = (str(part + 1) if isinstance(part, int) else _PLACES.get(part, part) for part in place)
    name = " ".join(words).replace("_", " ")
    return name[:1].upper() + name[1:]


class Prose(forms.CharField):
    def __init__(self, help_text: str = "", rows: int = 0, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput()
        super().__init__(required=False, help_text=help_text, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Code(Prose):
    def __init__(self, help_text: str = "", rows: int = 8, **options: Any) -> None:
        super().__init__(help_text, rows, strip=False, **options)
        self.widget.attrs["spellcheck"] = "false"

    def to_python(self, value: Any) -> str:
        text = super().to_python(value)
        return text if text.strip() else ""


def _choice(*options: str) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(option, option) for option in options], required=False)


class Form(forms.Form):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"label_suffix": "", **options})


class CaseForm(Form):
    title = Prose("What went wrong. Link cards show 80 characters.")
    summary = Prose(
        "Plain text, 250 characters at most. Empty takes the cause's first sentence.", 2
    )
    category = _choice("", *get_args(Category))
    severity = _choice("error", "warning")
    cause = Prose("What the message means, and why it happens. Markdown.", 3)
    still_failing = Prose("What to check next.", 3, label="If it still fails")


class ScopeForm(Form):
    targets = Prose("Such as: llvm cuda. Empty means any.")
    activities = Prose(f"Where it applies, of: {' '.join(get_args(Activity))}. Empty means any.")
    affected = Prose("Such as >=0.7,<0.20. Leave out a range that you have not checked.")
    fixed_in = Prose("The release that fixed a bug of TVM's, such as 0.7.0.")
    question = Prose("What tells this cause from others with the same message.", 2)
    requires = Prose("One to a line. It is claimed only if one is in the log.", 2)
    decides = Prose("If one is in the log, this case wins over others with its message.", 2)
    excludes = Prose("If one is in the log, it is not this case.", 2)


class ReproductionForm(Form):
    runtime = Prose()
    code = Code("A small script that fails with this error, through TVM.", 12, label="Script")
    note = Prose("How its route to the error differs from the reports', if it does.", 2)
    cold = forms.BooleanField(required=False, label="The fault happens while TVM is imported")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["runtime"].widget = forms.Select(choices=CallableChoiceIterator(self._runtimes))

    def _runtimes(self) -> list[tuple[str, str]]:
        """The runtimes to offer. An imported case keeps its runtime even if this site lacks it."""
        names = dict.fromkeys(["", *runtime_names(), self["runtime"].value() or ""])
        return [(name, name) for name in names]


class MessageForm(Form):
    text = Prose(rows=2, label="Message")
    type = Prose(label="Exception type")
    releases = Prose()
    general = forms.BooleanField(required=False, label="Other causes print it too, so ask")


class ExampleForm(Form):
    log = Code("It is published with the case, and tests its messages.", 4, label="Example")


class LookalikeForm(Form):
    log = Code("The case must not claim it.", 4, label="Lookalike")


class FixForm(Form):
    title = Prose("Empty takes the first sentence of what to do.", label="Heading")
    body = Prose("The line, file or setting to change. Markdown.", 2, label="What to do")
    cost = Prose(rows=1)
    patched = Code("The whole reproduction, with this fix made.", label="Fixed script")
    evidence = _choice("suggested", *(claim for claim in get_args(Claim) if claim != "suggested"))
    basis = Prose("Who confirmed or stated it.", 1)
    source = Prose("A link to where they did.")
    releases = Prose("Where this fix applies.")
    example = Code("A diff to show if there is no fixed script.", 3)
    rewrite = Prose("The name of the rewrite that applies this fix to a user's snippet.")
    params = Prose('As JSON, such as {"level": "2"}.', label="Its parameters")
    key = Prose("For links to this fix. Empty takes it from the title.", label="Anchor")

    def clean_params(self) -> dict[str, str]:
        try:
            text = self.cleaned_data["params"] or "{}"
            params = {name: str(value) for name, value in json.loads(text).items()}
            if b"\\u0000" in json.dumps(params, ensure_ascii=False).encode():
                raise ValueError
        except (ValueError, AttributeError, RecursionError):
            raise forms.ValidationError('Write a JSON object, such as {"level": "2"}.') from None
        return params


class SourceForm(Form):
    title = Prose(label="Source")
    url = Prose(label="Link")


class FileForm(Form):
    name = Prose("A text file that the script opens.", label="File name")
    text = Code(rows=2)


class ChangeForm(Form):
    slug = forms.RegexField(
        SLUG,
        required=False,
        max_length=80,
        show_hidden_initial=True,
        error_messages={"invalid": "Use lower-case words and digits, joined by hyphens."},
        help_text="Its address, such as dense-weight-shape. Empty follows the title.",
    )
    note = Prose(max_length=200, label="What you changed")
