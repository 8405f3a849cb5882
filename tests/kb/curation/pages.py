from kb.cases.models import Case, Revision
from kb.curation.editor_form import EditorForm
from tests import factories


def form_of(editor):
    """What a browser would send of an editor's page."""
    forms = [editor.case, editor.scope, editor.reproduction, editor.change]
    for rows in editor.rows.values():
        forms += [rows.management_form, *rows]
    line_ends = {"textarea": "\r\n"}  # A one-line input drops them.
    sent = {
        field.html_name: str(field.value()).replace("\n", line_ends.get(field.widget_type, ""))
        for form in forms
        for field in form
        if field.value() or field.value() == 0
    }
    return sent | {"initial-slug": sent.get("slug", "")}


def new_case(**changes):
    return form_of(EditorForm(factories.content(**changes).model_dump(mode="json")))


def change(client, slug, action, other=""):
    """Rename, merge or retire a case, from a history page that is up to date."""
    form = {"action": action, "slug": other, "seen": Case.objects.named(slug).get().version}
    return client.post(f"/curate/cases/{slug}/change/", form, follow=True)


def revert(client, pk):
    form = {"seen": Revision.objects.get(pk=pk).case.version}
    return client.post(f"/curate/revisions/{pk}/revert/", form, follow=True)


class Tab:
    """The editor as one person opened it. It can be sent after others have acted."""

    def __init__(self, client, url):
        page = client.get(url, follow=True)
        self.client, self.form = client, form_of(page.context["editor"])
        self.url = page.request["PATH_INFO"]

    def press(self, action, **changes):
        return self.client.post(self.url, self.form | changes | {"action": action}, follow=True)

    def answer(self, action, reason, **changes):
        form = self.form | changes | {"action": action, "reason": reason}
        return self.client.post(f"{self.url}answer/", form, follow=True)

    def discard(self):
        return self.client.post(f"{self.url}discard/", follow=True)
