"""Lines that look like the error, and are not."""

import json

import pytest

from matcher.logs.parse import read_log
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile

MESSAGE = "the widget has 3 axes, not 4"
FATAL = f"""\
Traceback (most recent call last):
  File "/srv/app/run.py", line 4, in <module>
    main()
  File "/srv/tvm/python/tvm/widget.py", line 8, in check
    raise ValueError(text)
ValueError: {MESSAGE}"""
RULE = "-" * 63
BANNER = f"""\
{RULE}
An internal invariant was violated during the execution of TVM.
Please read TVM's error reporting guidelines.
More details can be found here: https://discuss.tvm.ai/t/error-reporting/7793.
{RULE}"""
TRIAL = """\
Traceback (most recent call last):
  File "/srv/tvm/python/tvm/measure.py", line 5, in run
    build()
RuntimeError: the trial ran out of registers in kernel number {n}"""


def many(form, count=50):
    return "\n".join(form.replace("{n}", str(n)) for n in range(count)) + "\n"


def margin(text, indent):
    return "\n".join(f"{' ' * indent}| {line}" for line in text.split("\n"))


def records(make):
    return [make(line) for line in FATAL.split("\n")]


def json_lines(make):
    return "\n".join(map(json.dumps, records(make)))


GROUP = """\
Exception Group Traceback (most recent call last):
  File "/srv/app/serve.py", line 2, in <module>
    serve()
ExceptionGroup: jobs failed (1 sub-exception)"""
OPENS, CLOSES = "+-+---------------- 1 ----------------", "+" + "-" * 36
LOGS = {
    "banner": f"TVMError: [01:02:03] /srv/tvm/src/a.cc:5: \n{BANNER}\n{MESSAGE}",
    "banner on one line": f"TVMError: {' '.join(BANNER.split())} ValueError: {MESSAGE}",
    "IPython's source": f"""\
ValueError                                Traceback (most recent call last)
File /srv/tvm/python/tvm/widget.py:1008, in check(x)
   1005 class BadWidgetError:
   1006 except KeyError:
   1007 text = "TypeError: no"
-> 1008 raise ValueError(text)
   1009 except OSError:

ValueError: {MESSAGE}""",
    "Rich's source": f"""\
╭──────────── Traceback (most recent call last) ────────────╮
│ /srv/tvm/python/tvm/widget.py:8 in check                  │
│    7 │   except KeyError:                                 │
│ ❱  8 │   │   raise ValueError("TypeError: " + text)       │
╰───────────────────────────────────────────────────────────╯
ValueError: {MESSAGE}""",
    "bar before": f"Load:  50%|██▌  | 1/2 [00:01<00:01,  1.02it/sValueError: {MESSAGE}",
    "bar after": f"ValueError: {MESSAGE} 75%|███▊ | 3/4 [00:03<00:01,  1.02s/it]",
    "bar beneath": f"ValueError: {MESSAGE}████▏     | 12/30 [00:03<00:04,  4.1tensors/s]",
    "AutoTVM trials": many("DEBUG:autotvm:No: {n}\tGFLOPS: 0.00/1.50\tresult: " + TRIAL) + FATAL,
    "MetaSchedule trials": many(
        "2024-01-02 03:04:05 [INFO] [task_scheduler.cc:121] [Task #0: main] Trial #{n}: "
        "Error in running:\nLocalRunner: An exception occurred\n" + TRIAL
    )
    + FATAL,
    "finished trials": many(
        "No: {n}\tGFLOPS: 2.00/2.00\tresult: MeasureResult(costs=(0.1,), error_no=0)"
    )
    + FATAL,
    "summary before": many("FAILED t.py::test[a b-{n}] - KeyError: 'missing key {n}'") + FATAL,
    "summary after": f"{FATAL}\n" + many("ERROR t{n}.py - OSError: cannot open file number {n}"),
    "group": f"  + {margin(GROUP, 2)[4:]}\n  {OPENS}\n{margin(FATAL, 4)}\n    {CLOSES}",
    "nested group": f"{margin(GROUP, 2)}\n  {OPENS}\n{margin(GROUP, 4)}\n    {OPENS}\n"
    f"      | ValueError: {MESSAGE}\n      {CLOSES}",
    "journald": json_lines(lambda line: {"_HOSTNAME": "box", "MESSAGE": line}),
    "nested records": json_lines(lambda line: {"jsonPayload": {"message": line}, "level": 3}),
    "records with a field of their own": json_lines(lambda line: {"at": "1 May", "out": line}),
    "a document of records": json.dumps(records(lambda line: {"textPayload": line}), indent=2),
    "one record": "starting\n" + json.dumps({"event": "job ended", "exception": FATAL}),
}


@pytest.mark.parametrize("name", LOGS)
def test_the_error_is_found_among_distractions(name):
    error = read_log(LOGS[name]).errors[0]
    assert (error.message, error.incidental) == (MESSAGE, False)


@pytest.mark.parametrize("name", ["AutoTVM trials", "MetaSchedule trials"])
def test_a_known_failure_of_a_trial_does_not_stand_in_for_the_fatal_error(name):
    matcher = Matcher(CaseIndex({"trial": Profile(("the trial ran out of registers",))}))
    (error, first), (_, second), *_ = matcher.judge_log(read_log(LOGS[name]))
    assert (error.message, first.verdict, second.verdict) == (MESSAGE, "unknown", "known")


@pytest.mark.parametrize("linker", ["/usr/bin/ld: a.o: in", "arm-none-eabi-ld: b.a(c.o): In"])
def test_the_linkers_heading_is_not_its_complaint(linker):
    log = f"{linker} function `main':\na.c:(.text+0x5): undefined reference to `spin'"
    assert read_log(log).errors[0].message == "undefined reference to `spin'"


@pytest.mark.parametrize("signal", ["Killed", "Bus error (core dumped)", "Aborted (core dumped)"])
def test_a_signal_inside_a_progress_bar_is_the_error(signal):
    log = f"Loading\n 10%|█  | 1/9 [00:01<00:08,  1.1it/s{signal}     | 0/3 [00:00<?, ?it/s]"
    assert read_log(log).errors[0].message == signal


def test_json_that_is_data_stays():
    assert read_log('{"kind": "cuda", "tag": "a b"}\n' + FATAL).target == "cuda"


@pytest.mark.parametrize(
    "line",
    ["apache-tvm-ffi      0.1.14.post0", "apache_tvm_ffi-0.1.14.post0.dist-info", "tvm-ffi==0.1.14.post0"],
)  # fmt: skip
def test_the_version_of_tvm_ffi_is_not_tvms(line):
    reading = read_log(f"{line}\n{FATAL}")
    assert (reading.ffi_version, reading.tvm_version) == ("0.1.14.post0", None)
