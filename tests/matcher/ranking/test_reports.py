import re
from collections import Counter

import pytest
from django.conf import settings

from matcher.logs.parse import read_log
from matcher.ranking.embedding import DEFAULT_MODEL, load_embedder
from matcher.ranking.report_index import ReportIndex
from matcher.ranking.report_symptoms import symptoms_in, symptoms_of, top_frames
from matcher.reports import Record, combine, read_records
from matcher.text.files import FileError

CRASH = """\
Thread 1 "python" received signal SIGSEGV, Segmentation fault.
#0  0x00007ffff in tvm::tir::BufferStore::BufferStore(tvm::tir::Buffer, tvm::PrimExpr) () from libtvm.so
#1  0x00007fffe in tvm::tir::SprocketRewriter::VisitStmt_(tvm::tir::ForNode const*) () from libtvm.so"""
TRACED = """\
Traceback (most recent call last):
  File "/home/ann/secret/train.py", line 3, in main
  File "/home/ann/tvm/python/tvm/relay/frontend/keras.py", line 9, in from_keras
  File "/home/ann/tvm/python/tvm/relay/frontend/{file}.py", line 9, in {function}
KeyError: 'kernel'"""


def why(log, error, frames=(), title="", embed=None):
    index = ReportIndex({1: symptoms_of(error, frames, title), 2: symptoms_of("Gears do not mesh")})
    found = index.like(symptoms_in(read_log(log).errors[0]), embed)
    return " ".join(dict(found)[1].why) if found else None


def test_every_bundled_record_is_valid_and_of_its_own_thread():
    records = read_records(settings.BUNDLED_REPORTS)
    assert len(records) > 200
    assert [key for key, count in Counter(each.key for each in records).items() if count > 1] == []
    for record in records:
        assert record.reviewed, record.url
        assert not re.search(r"/(?:home|Users)/(?!user/|<)\w", record.error), record.url


@pytest.mark.parametrize(
    ("issue", "state", "fixed_in"),
    [(19541, "closed", ""), (18381, "closed", ""), (18476, "fixed", "0.24.0")],
)
def test_a_report_is_fixed_only_if_its_own_error_is(issue, state, fixed_in):
    records = {each.url: each for each in read_records(settings.BUNDLED_REPORTS)}
    record = records[f"https://github.com/apache/tvm/issues/{issue}"]
    assert (record.state, record.fixed_in) == (state, fixed_in)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"url": "javascript:x", "title": "T", "error": "E"}', "2: url: "),
        (
            '{"url": "https://example.org/1", "title": "T", "error": "E", "state": "done"}',
            "2: state: ",
        ),
        ('{"url": "https://example.org/1", "title": "\\u0000", "error": "E"}', "2: title: "),
        ('{"url": "https://example.org/1"', "2: Invalid JSON"),
    ],
)
def test_a_bad_record_is_refused_with_its_line_and_field(tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_bytes(f"\ufeff\r\n{line}\r\n".encode())
    with pytest.raises(FileError, match=cause):
        read_records(tmp_path)


@pytest.mark.parametrize(
    ("log", "error", "said"),
    [
        (
            "tvm.error.InternalError: Check failed: (a == b) is false: Buffer 0x7f00 has 4 lanes in its last axis, not 8",
            "TVMError: Check failed: a == b (1 vs. 2) : Buffer 0x1234 has 2 lanes in its last axis, not 16",
            "the same message",
        ),
        (
            "OSError: /opt/a/libtvm.so: undefined symbol: cudaGetDevice",
            "OSError: libtvm.so: undefined symbol: cudaGetDevice",
            "the same message",
        ),
        (
            "TVMError: Check failed: (f.defined()) is false: TVM runtime cannot find vm_load_executable",
            "TVM runtime cannot find vm_load_executable",
            "holds the other",
        ),
        (
            "TVMError: Variable `lv` is directly accessed by host memory. Did you forget to bind?",
            "Variable `T_add` is directly accessed by host memory. Did you forget to bind?",
            "nearly the same",
        ),
    ],
)
def test_a_message_is_found_whatever_its_values_paths_and_labels(log, error, said):
    assert said in why(log, error)


@pytest.mark.parametrize(
    ("sentence", "ours", "theirs"),
    [
        ("ModuleNotFoundError: No module named '{}'", "tvm", "onnx"),
        ("TVMError: The following operators are not supported for frontend ONNX: {}", "ConvInteger", "Conv"),
        ("TVMError: The following operators are not supported for frontend ONNX: {}", "Gather", "GatherND"),
        ("TVMError: The following operators are not supported for frontend ONNX: {}", "GatherND", "Gather"),
        ("TVMError: The following operators are not supported for frontend ONNX: {}", "scatter_add", "scatter"),
        ("OSError: {}: cannot open shared object file: No such file or directory", "libtvm.so", "libcuda.so"),
        ("TVMError: Cannot find PackedFunc {} in either Relax VM kernel library, or in the registry", "kv_clear", "fused_add"),
        ("TVMError: Binary was created using {} but a loader of that name is not registered. Available loaders are cuda, opencl, GraphExecutorFactory, VMExecutable, metadata", "{clml}", "VMExecutable"),
        ("{}: the left operand of the sprocket has no static shape", "TypeError", "KeyError"),
    ],
)  # fmt: skip
def test_one_sentence_about_another_thing_is_another_fault(sentence, ours, theirs):
    assert why(sentence.format(ours), sentence.format(ours))
    assert why(sentence.format(ours), sentence.format(theirs)) is None


def test_a_crash_is_found_by_its_frames_or_its_title_and_never_by_its_message():
    frames = ["tvm::tir::BufferStore::BufferStore", "tvm::tir::SprocketRewriter::VisitStmt_"]
    assert "BufferStore, SprocketRewriter" in why(CRASH, "Segmentation fault", frames)
    assert why(CRASH, "Segmentation fault", [frames[0], "tvm::tir::Gear::VisitStmt_"]) is None
    assert why(CRASH, "Segmentation fault (core dumped)") is None
    renamed = CRASH.replace("Sprocket", "LooseSprocket")
    assert why(renamed, "Segmentation fault", title="LooseSprocketRewriter crashes")


def test_a_message_that_says_little_needs_the_same_place():
    frames = ["tvm/relay/frontend/keras.py:_convert_dense"]
    log = TRACED.format(file="keras", function="_convert_dense")
    assert "keras.py:_convert_dense" in why(log, "KeyError: 'kernel'", frames)
    assert why(TRACED.format(file="common", function="get"), "KeyError: 'kernel'", frames) is None


def test_a_records_frames_hold_nothing_of_the_users_own():
    error = read_log(TRACED.format(file="common", function="get")).errors[0]
    assert top_frames(error.frames) == ("frontend/common.py:get", "frontend/keras.py:from_keras")


def test_the_embedding_decides_what_the_wording_leaves_in_doubt():
    embed = load_embedder(DEFAULT_MODEL, settings.MODELS_DIR).embed
    log = "TVMError: the vectorized loop extent must be a constant integer value here"
    reworded = "the vectorized loop extent must be a constant"
    assert why(log, reworded) is None
    assert "close in meaning" in why(log, reworded, embed=embed)


def test_a_service_adds_to_a_reviewed_outcome_and_never_takes_from_it():
    read = Record(
        url="https://example.org/1", title="T", error="E", state="answered", resolution="R"
    )
    synced = Record(url=read.url, title="U", error="F", state="closed", reviewed=False)
    assert combine(read, synced) == read
    fixed = combine(read, synced.model_copy(update={"state": "fixed", "fix_url": read.url}))
    assert (fixed.state, fixed.fix_url, fixed.reviewed) == ("fixed", read.url, False)
    assert (fixed.title, fixed.error, fixed.resolution) == ("T", "E", "R")


def test_a_check_quoted_without_its_sentence_matches_only_in_the_same_place():
    check = "InternalError: Check failed: (gear->teeth_counted) is false"
    sentence = ": Wheel left_rear in gearbox MainDrive has not been measured"
    log = TRACED.format(file="onnx", function="spin").replace(
        "KeyError: 'kernel'", check + sentence
    )
    assert "holds the other" in why(log, check, ["frontend/onnx.py:spin"])
    assert why(log, check, ["op/strategy.py:choose"]) is None


@pytest.mark.parametrize(
    ("log", "error"),
    [
        ("AssertionError", "AssertionError"),
        ("IndexError: list index out of range", "IndexError: list index out of range"),
        ("ModuleNotFoundError: No module named 'tvm.gears'", "No module named 'tvm'"),
        (
            "TVMError: Binary was created using {gears} but a loader of that name is not registered",
            "Binary was created using {belts} but a loader of that name is not registered: gears",
        ),
    ],
)
def test_a_stock_message_or_another_quoted_name_is_no_likeness(log, error):
    assert why(log, error) is None


def test_a_type_key_makes_a_short_message_telling():
    message = "InternalError: Do not have a default for gears.Spin"
    assert "same message" in why(message, message)
    assert why(message, message.replace("Spin", "Halt")) is None
