import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matcher.logs.clean import clean
from matcher.logs.mangle import MANGLERS, bury
from matcher.logs.parse import read_log
from matcher.logs.types import UnreadableLog
from tests.matcher.logs.samples import SAMPLES


@pytest.mark.parametrize("form", MANGLERS)
def test_a_mangled_log_gives_the_clean_logs_error(form):
    found = {name: read_log(MANGLERS[form](s.log)).errors[0] for name, s in SAMPLES.items()}
    assert {name: (error.type, error.message) for name, error in found.items()} == {
        name: (sample.type, sample.message) for name, sample in SAMPLES.items()
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_a_clean_log_is_left_as_it_is(name):
    assert clean(SAMPLES[name].log) == SAMPLES[name].log.split("\n")


def test_burying_is_repeatable_and_keeps_the_log():
    buried = bury("KeyError: 1", size=5000, seed=3)
    assert buried == bury("KeyError: 1", size=5000, seed=3) != bury("KeyError: 1", size=5000)
    assert "\nKeyError: 1\n" in buried and len(buried) > 5000


@pytest.mark.parametrize(
    "prefix",
    [
        ">> ",
        "E   ",
        "W/System.err( 4965): ",
        "2024-05-02 09:14:01.318 8123-8190 AndroidRuntime  org.example.app   E  ",
        "[2024-05-02T09:14:01.318Z] ",
        "test\tRun tests\t2024-05-02T09:14:01.3184410Z ",
        "[rank0]: ",
        "(Worker pid=77) ",
        "builder-1  | ",
        "<node 7> stderr: ",
    ],
)
def test_line_prefixes_are_stripped(prefix):
    lines = SAMPLES["bt"].log.split("\n")
    assert clean("\n".join(prefix + line for line in lines)) == lines


@pytest.mark.parametrize(
    "damage",
    [
        lambda log: log.replace("\n", "\r"),
        lambda log: log.replace("\n", "\\n"),
        lambda log: repr(log),
        lambda log: "\n".join(json.dumps({"log": f"{line}\n"}) for line in log.split("\n")),
        lambda log: f"<pre>{log.replace('<', '&lt;').replace(chr(34), '&quot;')}</pre>",
        lambda log: log.replace("  ", "\xa0\xa0"),
        lambda log: log.replace("__call__", "**call**"),
        lambda log: log.replace("AttributeError", "^[[31mAttributeError^[[0m"),
        lambda log: log.replace("'tvm.te'", "‘tvm.te’".encode().decode("cp1252")),
    ],
)
def test_other_damage_is_undone(damage):
    log = SAMPLES["python"].log
    assert clean(damage(log)) == log.split("\n")


def test_backslashes_in_windows_paths_and_source_are_not_escapes():
    log = "  File \"C:\\new\\tvm\\_ffi\\ndarray.py\", line 2, in f\n    '\\n'.join(paths)"
    assert clean(log) == log.split("\n")


FRAGMENTS = [line for sample in SAMPLES.values() for line in sample.log.split("\n")]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=9)), st.sampled_from(["\n", " "]))
def test_any_text_is_read_or_refused(pieces, joint):
    try:
        reading = read_log(joint.join(pieces))
    except UnreadableLog:
        return
    assert reading.errors
    for error in reading.errors:
        assert error.message
        assert 0 <= error.block.start <= error.decisive.start < error.decisive.stop
        assert error.decisive.stop <= error.block.stop <= len(reading.lines)


def test_a_frame_as_long_as_another_line_is_no_sign_of_a_terminals_width():
    frame = '  File "/work/models/importing.py", line 27, in load'
    code = "    raise BadModel(path)  # It has no graph".ljust(len(frame), ".")
    lines = ("Traceback (most recent call last):", frame, code, "BadModel: no graph in the file")
    assert read_log("\n".join(lines)).lines == lines
