"""Case data to the editor's forms, and back."""

import json
from typing import Any

from django.forms import BaseFormSet, formset_factory
from django.http import QueryDict

from kb.curation import defaults, forms
from matcher.diffs import make_diff

_LONGEST_COMPARED = 100_000
_CUES = ("requires", "decides", "excludes")
_WORD_LISTS = ("targets", "activities")
_LOGS = ("examples", "lookalikes")
_ROWS = {
    "messages": forms.MessageForm,
    "examples": forms.ExampleForm,
    "lookalikes": forms.LookalikeForm,
    "fixes": forms.FixForm,
    "sources": forms.SourceForm,
    "files": forms.FileForm,
}


class EditorForm:
    """All the forms of the editor's page. ``change`` holds the initial slug and note."""

    def __init__(
        self, data: dict[str, Any] | None = None, posted: QueryDict | None = None, **change: str
    ) -> None:
        data = data or {}
        reproduction = data.get("reproduction") or {}
        cues = {name: "\n".join(data.get("cues", {}).get(name, ())) for name in _CUES}
        scope = data | cues | {name: " ".join(data.get(name, ())) for name in _WORD_LISTS}
        summary = defaults.empty_if_default(
            defaults.summary_of(data.get("cause", "")), data.get("summary", "")
        )
        self.case = forms.CaseForm(posted, initial=data | {"summary": summary})
        self.scope = forms.ScopeForm(posted, initial=scope)
        self.reproduction = forms.ReproductionForm(posted, initial=reproduction, prefix="repro")
        self.change = forms.ChangeForm(posted, initial=change)
        rows = {
            **{name: [{"log": log} for log in data.get(name, ())] for name in _LOGS},
            "messages": data.get("messages", []),
            "fixes": [_flat_fix(fix) for fix in data.get("fixes", [])],
            "sources": data.get("sources", []),
            "files": [{"name": k, "text": v} for k, v in reproduction.get("files", {}).items()],
        }
        self.rows: dict[str, BaseFormSet[Any]] = {
            name: formset_factory(form)(posted, initial=list(rows[name]), prefix=name)
            for name, form in _ROWS.items()
        }
        for field in (self.case["title"], self.case["cause"], *(f["body"] for f in self.fixes[:1])):
            field.field.widget.attrs["aria-required"] = "true"

    @property
    def fixes(self) -> list[forms.FixForm]:
        return list(self.rows["fixes"])

    @property
    def has_message(self) -> bool:
        return any(form["text"].value() for form in self.rows["messages"])

    @property
    def diff(self) -> str:
        """What the first fix changes in the reproduction."""
        scripts = (self.reproduction["code"], *(fix["patched"] for fix in self.fixes[:1]))
        texts = [str(field.field.to_python(field.value())) for field in scripts]
        if len(texts) < 2 or not all(0 < len(text) < _LONGEST_COMPARED for text in texts):
            return ""
        return make_diff(texts[0], texts[1], "repro.py")

    def is_valid(self) -> bool:
        # Validate every form without stopping early, so that each shows its errors.
        valid = [f.is_valid() for f in (self.case, self.scope, self.reproduction, self.change)]
        return all(valid + [rows.is_valid() for rows in self.rows.values()])

    def data(self) -> dict[str, Any]:
        """What was typed, in the shape of CaseContent. Rows left empty are dropped."""
        scope = dict(self.scope.cleaned_data)
        cues = {name: [cue for cue in scope.pop(name).split("\n") if cue.strip()] for name in _CUES}
        reproduction = dict(self.reproduction.cleaned_data)
        reproduction["files"] = {
            row.get("name", ""): row.get("text", "") for row in self._rows("files")
        }
        typed = _filled(
            self.case.cleaned_data
            | scope
            | {
                **{name: scope[name].replace(",", " ").split() for name in _WORD_LISTS},
                **{name: [row["log"].strip() for row in self._rows(name)] for name in _LOGS},
                "cues": _filled(cues),
                "messages": self._rows("messages"),
                "fixes": [
                    _nested_fix(fix)
                    for fix in self._rows("fixes")
                    if fix.keys() - {"evidence", "key"}
                ],
                "sources": self._rows("sources"),
                "reproduction": _filled(reproduction),
            }
        )
        return defaults.completed(typed)

    def _rows(self, name: str) -> list[dict[str, Any]]:
        return [row for form in self.rows[name] if (row := _filled(form.cleaned_data))]


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _flat_fix(fix: dict[str, Any]) -> dict[str, Any]:
    rewrite = fix.get("rewrite") or {}
    params = json.dumps(rewrite["params"]) if rewrite.get("params") else ""
    title = defaults.empty_if_default(
        defaults.heading_of(fix.get("body", "")), fix.get("title", "")
    )
    return fix | {"title": title, "rewrite": rewrite.get("name", ""), "params": params}


def _nested_fix(fix: dict[str, Any]) -> dict[str, Any]:
    params = fix.pop("params", {})
    if "rewrite" in fix:
        fix["rewrite"] = {"name": fix["rewrite"], "params": params}
    return fix
