import datetime
import io
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.utils import timezone
from procrastinate.contrib.django.models import ProcrastinateJob

from kb.cases.models import Case, Revision
from kb.imports import jobs, tasks
from kb.imports.drafting import digest, error_key
from kb.imports.models import Import, Lead
from tests.factories import published
from tests.kb.imports.threads import ANSWER, add_category, add_topic, log, question

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = io.StringIO()
    call_command("import_thread", *map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def turn(job):
    tasks.advance(str(job.pk))
    job.refresh_from_db()
    return job.state, job.progress()["finished"]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.txt"
        path.write_text(text)
        return path

    return save


def test_a_solved_topic_becomes_a_draft_that_is_ready_to_verify(service):
    address = add_topic(service, 7, [question(), ANSWER], accepted_answer={"post_number": 2})
    output = run(address)
    revision = Revision.objects.get()
    data = revision.data
    assert f"/curate/revisions/{revision.pk}/" in output
    assert (revision.state, revision.case.status) == ("draft", "draft")
    assert "0.8.dev0" in revision.note
    assert data["messages"] == [
        {"text": "The sprocket pass cannot fold a tensor of <*> elements", "type": "TVMError"}
    ]
    assert [source["url"] for source in data["sources"]] == [
        address,
        "https://example.org/acme/tvm/pull/12",
    ]
    (fix,) = data["fixes"]
    assert (fix["evidence"], fix["source"]) == ("suggested", f"{address}/2")
    assert data["reproduction"]["runtime"] == "relay-0.19"
    assert "import tvm" in data["reproduction"]["code"]
    assert fix["patched"] == data["reproduction"]["code"].replace("(7,)", "(6,)")


def test_code_that_only_the_answer_has_is_no_reproduction(service):
    run(add_topic(service, 7, [log(), ANSWER], accepted_answer={"post_number": 2}))
    assert "reproduction" not in Revision.objects.get().data


def test_importing_twice_adds_nothing_even_in_another_form(service, saved):
    address = add_topic(service, 7, [question()])
    run(address)
    again = run(f"{service.url}/t/7", saved(f"{question()}\n[Visit Topic]({address}/1)"))
    assert again.count("Imported before") == 2
    assert (Case.objects.count(), Revision.objects.count(), Lead.objects.count()) == (1, 1, 1)


def test_text_without_a_link_is_known_again_by_its_words_even_after_a_discard(saved):
    run(saved(log()))
    Revision.objects.update(state="closed")
    assert "Imported before" in run(saved(log().replace("\n", "\r\n\r\n")))
    assert Revision.objects.count() == 1


@pytest.mark.parametrize(
    ("message", "hashed"),
    [
        ("Check failed: (a == b) is false: Cannot fold 6 of conv_2", "cannotfoldofconv2"),
        ("Check failed: a == b (1 vs. 2) : mismatch", "checkfailedabvsmismatch"),
        ("Cannot open /home/user/lib.so at 0x7f3a", "cannotopenlibsoat"),
        ("404", "404"),
    ],
)
def test_the_stored_key_of_an_error_does_not_change_without_a_migration(message, hashed):
    assert error_key(message) == digest(hashed)


def test_a_thread_is_known_again_after_the_upgrade_and_no_lead_is_lost(saved):
    run(thread := saved(log()))
    Lead.objects.update(error="an earlier key")
    twin = Lead.objects.get()
    twin.pk, twin.error = None, "another earlier key"
    twin.save()
    import_module("kb.imports.migrations.0005_error_keys").compute_error_keys(apps, None)
    assert "Imported before" in run(thread)
    assert (Lead.objects.count(), Revision.objects.count()) == (2, 1)


def test_a_thread_that_grew_adds_only_its_new_error(service):
    run(add_topic(service, 7, [log()]))
    run(add_topic(service, 7, [log(), "Now:", log("flywheel")]))
    assert [lead.draft is not None for lead in Lead.objects.all()] == [True, True]
    assert Revision.objects.count() == 2


def test_a_known_cause_is_offered_as_a_source_and_drafted_only_on_request(saved):
    case = published(messages=[{"text": "The sprocket pass cannot fold a tensor of <*> elements"}])
    thread = saved(log())
    assert f"offered as a source for {case.slug}" in run(thread)
    assert Case.objects.count() == 1
    run(thread, "--draft-known")
    assert Case.objects.count() == 2


def test_a_second_thread_with_the_same_new_error_is_offered_to_its_draft(service):
    run(add_topic(service, 1, [log()]), add_topic(service, 2, [log().replace("6 el", "9 el")]))
    first, second = Lead.objects.all()
    assert (second.draft, list(second.offered.all())) == (None, [first.draft])


def test_a_discussion_makes_no_draft(saved):
    assert "No error found" in run(saved("Release plans\n\nThe vote has not failed; more soon."))
    assert not Case.objects.exists()


@pytest.mark.parametrize("endless", [False, True])
def test_a_category_is_imported_page_by_page(service, endless):
    assert "[5/5]" in run(add_category(service, 5, endless))
    assert Case.objects.count() == 5


def test_the_limit_ends_a_category_and_says_so(service):
    assert "Only the first 3" in run(add_category(service, 7), "--limit", 3)
    assert (Case.objects.count(), service.count("/c/help/5.json")) == (3, 2)


def test_a_missing_topic_does_not_hold_up_the_rest(service):
    address = add_category(service, 3)
    del service.routes["/t/1.json"]
    with pytest.raises(CommandError, match="Not wholly imported"):
        run(address)
    assert Case.objects.count() == 2


def test_a_rate_limit_puts_the_import_off_and_it_goes_on_from_there(service):
    job = jobs.start_address(add_category(service, 3), None)
    service.first["/t/1.json"].append((429, {"Retry-After": 600}, b"Slow down"))
    assert turn(job) == ("waiting", 1)
    assert ProcrastinateJob.objects.get().scheduled_at == job.due > timezone.now()
    assert turn(job) == ("waiting", 1)
    Import.objects.update(due=timezone.now())
    assert turn(job) == ("done", 3)
    assert service.count("/t/0.json") == 1


def test_a_service_that_is_down_fails_the_import_and_the_same_command_resumes_it(service):
    address = add_category(service, 7)
    for number in range(1, 7):
        service.first[f"/t/{number}.json"].extend([(500, {}, b"")] * 3)
    with pytest.raises(CommandError):
        run(address)
    assert service.count("/t/6.json") == 0
    service.first.clear()
    run(address)
    assert (Import.objects.get().state, Case.objects.count()) == ("done", 7)
    assert service.count("/t/0.json") == 1


def test_a_long_import_hands_its_worker_back_and_stays_stopped(service, monkeypatch):
    monkeypatch.setattr(tasks, "SECONDS_PER_TURN", 0)
    job = jobs.start_address(add_category(service, 3), None)
    assert [turn(job), turn(job)] == [("running", 0), ("running", 1)]
    jobs.stop(job)
    assert turn(job) == ("stopped", 1)
    assert ProcrastinateJob.objects.count() == 2


@pytest.mark.parametrize("by_tidying", [False, True])
def test_stopping_a_waiting_import_frees_its_host_for_the_next(service, by_tidying):
    waiting = jobs.start_address(add_category(service, 3), None)
    service.first["/t/0.json"].append((429, {"Retry-After": 80_000}, b"Slow down"))
    assert turn(waiting) == ("waiting", 0)
    tasks.enqueue(following := jobs.start_address(add_topic(service, 8, [log()]), None))
    assert len({job.lock for job in ProcrastinateJob.objects.all()}) == 1
    if by_tidying:
        jobs.stop(waiting)
        tasks.tidy_up(0)
    else:
        tasks.stop(waiting)
    assert ProcrastinateJob.objects.get().args == {"import_id": str(following.pk)}


def test_a_thread_of_megabytes_keeps_its_last_error_and_its_answer(service):
    filler = f"```\n{'step done, nothing to see here at all ' * 25}\n```\n" * 1500
    address = add_topic(service, 8, [filler, log(), ANSWER], accepted_answer={"post_number": 3})
    run(address)
    data = Revision.objects.get().data
    assert len(filler) > 1_400_000
    assert (
        "sprocket" in data["messages"][0]["text"] and data["fixes"][0]["source"] == f"{address}/3"
    )


def test_a_thread_past_five_megabytes_is_refused_and_not_cut(service):
    with pytest.raises(CommandError):
        run(add_topic(service, 8, ["x" * 3_000_000, "y" * 3_000_000]))
    assert Import.objects.get().items.get().problem == "The thread is larger than 5 MB."


def test_an_import_whose_worker_was_killed_is_queued_again(service):
    job = jobs.start_address(add_category(service, 1), None)
    tasks.tidy_up(0)
    assert not ProcrastinateJob.objects.exists()
    Import.objects.update(due=timezone.now() - datetime.timedelta(minutes=6))
    tasks.tidy_up(0)
    assert ProcrastinateJob.objects.get().args == {"import_id": str(job.pk)}


def test_a_next_link_to_a_host_that_is_not_allowed_is_not_followed(service, other_service):
    elsewhere = {"Link": f'<{other_service.url}/more>; rel="next"'}
    service.routes["/api/v3/repos/acme/tvm/issues"] = (200, elsewhere, [])
    job = jobs.start_address(f"{service.url}/acme/tvm/issues", None)
    assert turn(job) == ("failed", 0)
    assert "may not fetch" in job.note
    assert other_service.requests == []
