"""Small valid objects for tests."""

from django.utils import timezone

from kb.accounts.models import User
from kb.cases import revising
from kb.runs import queue
from kb.runs.submission import Submission, build
from matcher.casefiles.schema import CaseContent, Proof


def content(**changes):
    fields = {
        "title": "The widget pass needs a gadget",
        "summary": "The pass ran before any gadget was attached.",
        "category": "schedule",
        "messages": [{"text": "Widget pass found no gadget attached to stage <*>"}],
        "cause": "No gadget is attached.",
        "fixes": [{"key": "attach", "title": "Attach a gadget", "body": "Call `attach()` first."}],
    }
    return CaseContent.model_validate({**fields, **changes})


def published(slug="widget-needs-gadget", **changes):
    revision = revising.draft(content(**changes))
    revising.rename(revision.case, slug)
    return revising.publish(revision)


def user(role="reader", name=None):
    return User.objects.create_user(name or role, password="a long test phrase", role=role)


def queued_run(snippet="pass", visitor="someone", attachments=(), **fields):
    """A run that has no owner."""
    return queue.admit(*build(Submission(snippet=snippet, **fields), attachments, visitor=visitor))


def proof(case_content, fix=0, **changes):
    chosen = case_content.fixes[fix]
    fields = {
        "fix": chosen.key,
        "runtime": "relay-0.19",
        "tvm_version": "0.19.0",
        "date": timezone.localdate(),
        "depth": "executed",
        "digest": case_content.proof_digest(chosen),
        "error": "Widget pass found no gadget attached to stage one",
    }
    return Proof(**fields | changes)


PROVABLE = {
    "reproduction": {"runtime": "relay-0.19", "code": "build()\n", "files": {"tuning.log": "{}\n"}},
    "fixes": [
        {"key": "attach", "title": "Attach", "body": "Attach it.", "patched": "attach()\nbuild()\n"}
    ],
}
WIDGET_LOG = """\
Traceback (most recent call last):
  File "/home/alice/build.py", line 3, in <module>
    tvm.build(mod)
tvm._ffi.base.TVMError: Widget pass found no gadget attached to stage conv_7
"""
