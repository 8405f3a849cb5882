"""Real places of the bundled index, with notes that say only which note they are."""

import pytest

from matcher.logs.parse import read_log
from matcher.notes.explaining import explain
from matcher.notes.reading import NoteError, parse_notes
from matcher.source.messages.origin import describe
from matcher.source.messages.placing import place_error
from tests.notes import ONNX, library_of, note

NOTES = {
    ONNX: note("onnx file") + note("reshape", "Reshape._impl_v13", read="0.19"),
    "python/tvm/relay/frontend/onnx.py": note("relay onnx file"),
    "src/s_tir/schedule/primitive/loop_transformation.cc": note(
        "only child", "NotOnlyChildError::DetailRenderTemplate"
    ),
    "src/arith/const_int_bound.cc": note(
        "bounds", "ConstIntBoundAnalyzer::Impl::EnterConstraint", read="0.19"
    ),
    "src/relay/op/nn/convolution.cc": note("conv file", read="0.19")
    + note("conv2d", "Conv2DRel", read="0.19")
    + "### input layouts that are convertible from NCHW. The provided layout is: <*layout>\n\n"
    + "Layout <{layout|of yours}>.\n\n### kernel layouts that are convertible\n\nKernel.\n\n",
    "src/relax/ir/expr.cc": note("relax expr file"),
    "src/relay/ir/expr.cc": note("relay expr file", read="0.19"),
    "3rdparty/tvm-ffi/src/ffi/backtrace.cc": note("backtrace file"),
    "include/tvm/runtime/container/array.h": note("array file", read="0.19"),
    "src/ir/transform.cc": note("pass scope", "PassContext::ExitWithScope"),
    "src/target/target.cc": note("target scope", "Target::ExitWithScope"),
}
FUSE = "ScheduleError: The loops can't be fused because the inner loop j is not the only child of outer loop i."
LAYOUT = "TVMError: conv2d only support input layouts that are convertible from NCHW. The provided layout is: "
SCOPE = "InternalError: Check failed: (entry->context_stack.top().same_as(*this)) is false:"
INDEXING = "InternalError: Check failed: (0 <= i && i < p->size_) is false: IndexError: indexing 3 on an array of size 2"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return library_of(tmp_path_factory.mktemp("notes"), NOTES)


@pytest.fixture
def explained(library):
    def explained(log, version=None):
        error = read_log(log).errors[0]
        return explain(library, error, place_error(library.index, error, version))

    return explained


def python_frame(file, line, function, code, last):
    return f'Traceback (most recent call last):\n  File "/v/site-packages/{file}", line {line}, in {function}\n    {code}\n{last}'


def in_onnx(line):
    code, last = 'raise ValueError("Need to fix this case.")', "ValueError: Need to fix this case."
    return python_frame(ONNX.removeprefix("python/"), line, "_impl_v13", code, last)


@pytest.mark.parametrize("version", [None, "0.9", "0.19", "0.27.0"])
def test_a_note_follows_its_function_to_where_it_was_before(explained, version):
    found = explained(FUSE, version)
    assert (found.text, found.scope, found.blame) == ("only child", "function", "code")
    assert found.url.startswith("/errors/src/s_tir/") and found.read_in == ("0.27",)


def test_a_part_is_chosen_by_the_message_and_told_with_its_values(explained):
    found = explained(LAYOUT + "NC", "0.19")
    assert (found.text, found.scope) == ("conv2d\n\nLayout `NC`.", "message")
    assert "`[x](y) 'z`" in explained(LAYOUT + "[x](y) `z", "0.19").text


def test_a_condition_of_several_functions_gets_only_their_files_note(explained):
    position = "TVMError: [10:00:01] /w/tvm/src/relay/op/nn/convolution.cc:{}: "
    message = "Check failed: types.size() == 3 (2 vs. 3) :"
    assert explained(position.format(9999) + message, "0.19").text == "conv file"
    assert explained(f"TVMError: {message}", "0.19") is None


def test_a_native_frame_settles_a_message_of_several_files(explained):
    assert explained(SCOPE, "0.19") is None
    log = f"Traceback (most recent call last):\n  0: tvm::Target::ExitWithScope()\n{SCOPE}"
    assert explained(log, "0.19").text == "target scope"


def test_a_line_far_from_the_method_may_be_another_converters(explained, library):
    assert explained(in_onnx(949), "0.19").text.startswith("reshape")
    assert explained(in_onnx(358)).text == "onnx file"
    (origin,) = describe(place_error(library.index, read_log(in_onnx(358)).errors[0], None))
    assert (origin.file, origin.function, origin.excerpt) == (ONNX, "", ())


def test_the_release_that_dropped_the_check_is_named(explained):
    log = "InternalError: Check failed: additional_info_.size() == new_size (3 vs. 2) :"
    assert "TVM 0.23 removed" in explained(log, "0.18").text
    assert explained(log, "0.24").text == "bounds"


def test_plumbing_is_explained_by_the_frame_above_it(explained):
    assert explained(INDEXING, "0.19").text.startswith("array file")
    frames = "  1: tvm::relay::Conv2DRel(tvm::runtime::Array<tvm::Type, void> const&, int)\n  0: tvm::runtime::Array<tvm::PrimExpr, void>::operator[](long) const\n"
    found = explained(f"Traceback (most recent call last):\n{frames}{INDEXING}", "0.19")
    assert found.text.endswith("\n\nconv file") and "helper" in found.text


def test_a_crash_gets_the_note_of_its_last_frame_even_without_line_numbers(explained):
    banner = "!!!!!!! TVM FFI encountered a Segfault !!!!!!!\n"
    frames = (
        '  File "<unknown>", in tvm::ffi::FunctionObj::SafeCall(void*, int)\n'
        '  File "<unknown>", in tvm::relax::Function::Function(tvm::Span)\n'
        '  File "<unknown>", in tvm::relax::Unheard::Of(tvm::Span) [clone .cold]\n'
        '  File "<unknown>", in tvm::ffi::(anonymous namespace)::backtrace_handler(int)\n'
    )
    assert explained(banner + frames, "0.21").text.endswith("relax expr file")
    assert explained(banner, "0.21").text == "backtrace file"


def test_pythons_own_error_gets_the_note_of_tvms_last_frame(explained):
    log = python_frame(
        "tvm/relay/frontend/onnx.py", 9, "_impl_v1", "attr['axes']", "KeyError: 'axes'"
    )
    assert explained(log).text.endswith("relay onnx file")
    assert explained(log.replace("/tvm/", "/other/")) is None
    assert explained(log.replace("KeyError: 'axes'", "ImportError: No module named six")) is None


def test_an_abort_that_names_only_a_class_has_no_place(library):
    log = "libc++abi: terminating with uncaught exception of type tvm::runtime::InternalError"
    assert place_error(library.index, read_log(log).errors[0], None).claims == []


def test_a_message_of_tvm_ffis_cython_is_placed_there(library):
    log = '  File "python/tvm_ffi/cython/function.pxi", line 9, in tvm_ffi.core._get_global_func\nValueError: Cannot find global function a.b'
    (origin,) = describe(place_error(library.index, read_log(log).errors[0], "0.25"))
    assert origin.function == "_get_global_func"
    assert origin.url.startswith("https://github.com/apache/tvm-ffi/blob/")


def test_a_file_with_windows_line_ends_gives_the_same_notes(tmp_path):
    text = NOTES["src/relay/op/nn/convolution.cc"]
    saved = library_of(tmp_path, {"a.cc": "\ufeff" + text.replace("\n", "\r\n")})
    assert saved.notes.in_file("a.cc") == parse_notes("a.cc", text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("## F\n\nText.", "must start with"),
        (note("x").replace("code", "luck"), "must start with"),
        (note("x", "F") * 2, "two notes"),
        (note("", "F"), "no text"),
    ],
)
def test_a_malformed_note_is_named(text, said):
    with pytest.raises(NoteError, match=rf"a\.cc\.md: .*{said}"):
        parse_notes("a.cc", text)


def explained_with(folder, files, log, version=None):
    library, error = library_of(folder, files), read_log(log).errors[0]
    return explain(library, error, place_error(library.index, error, version))


TWO_SENTENCES = "TVM was at work. Your code is wrong."


def test_a_note_for_a_files_many_errors_names_no_cause(tmp_path):
    found = explained_with(tmp_path, {ONNX: note(TWO_SENTENCES)}, in_onnx(358))
    assert (found.text, found.heading) == ("TVM was at work.", "Where TVM failed")
    assert "do not know the cause" in found.caveat


def test_a_frame_alone_does_not_tell_the_cause(tmp_path):
    files = {"src/target/target.cc": note(TWO_SENTENCES, "Target::ExitWithScope")}
    frame = '  File "/w/tvm/src/target/target.cc", line 9, in tvm::Target::ExitWithScope()\n'
    crash = explained_with(tmp_path, files, f"!!!!!!! Segfault encountered !!!!!!!\n{frame}")
    assert crash.is_background and crash.text.endswith("TVM was at work.")
    frames = "Traceback (most recent call last):\n  0: tvm::Target::ExitWithScope()\n"
    assert explained_with(tmp_path, files, f"{frames}TVMError: zebras ate my quince") is None
    own = explained_with(tmp_path, files, frames + SCOPE, "0.19")
    assert (own.text, own.heading) == (TWO_SENTENCES, "What this error means")
    assert "Usual cause" not in own.caveat and "bug or a limit of TVM" in own.caveat


def test_a_special_part_of_tvm_gives_way_unless_the_log_names_it(tmp_path):
    files = {
        "src/target/source/codegen_c.cc": note("c"),
        "src/backend/vulkan/codegen/codegen_spirv.cc": note("spirv"),
    }
    log = "InternalError: Unresolved call Op(tir.round)"
    assert explained_with(tmp_path, files, log).text == "c"
    assert explained_with(tmp_path, files, f"target: vulkan, spirv\n{log}").text == "spirv"


@pytest.mark.parametrize(
    ("pytorch", "keras", "is_shown"),
    [
        ("Replace those layers.", "Replace the Keras layers.", True),
        ("Replace the PyTorch layers.", "Replace the Keras layers.", False),
        ("Something different altogether.", "Replace the Keras layers.", False),
    ],
)
def test_copies_of_a_message_share_only_a_note_that_fits_all(tmp_path, pytorch, keras, is_shown):
    folder = "python/tvm/relay/frontend"
    files = {
        f"{folder}/pytorch.py": note(
            pytorch, "PyTorchOpConverter.report_missing_conversion", "0.19"
        ),
        f"{folder}/keras.py": note(keras, "_check_unsupported_layers", "0.19"),
    }
    log = "NotImplementedError: The following operators are not implemented: ['x']"
    found = explained_with(tmp_path, files, log)
    assert found.text.endswith(pytorch) if is_shown else found is None


def test_the_newest_of_a_functions_notes_stands_for_all_unless_the_release_is_known(tmp_path):
    function = "NotOnlyChildError::DetailRenderTemplate"
    files = {
        f"src/{folder}/schedule/primitive/loop_transformation.cc": note(folder, function, read)
        for folder, read in (("tir", "0.19"), ("s_tir", "0.27"))
    }
    assert explained_with(tmp_path, files, FUSE).text == "s_tir"
    assert explained_with(tmp_path, files, FUSE, "0.19").text == "tir"


@pytest.mark.parametrize(
    ("code", "has_note"),
    [("lib.save('a.o')", False), ("print(lib.get_source('asm'))", False), ("lib.main(a)", True)],
)
def test_a_failed_search_for_a_renamed_method_is_not_put_on_the_machine(tmp_path, code, has_note):
    last = "tvm.error.InternalError: Cannot run module, architecture mismatch"
    log = python_frame("tvm_ffi/module.py", 166, "__getattr__", "self.get_function(name)", last)
    log = log.replace("\n", f'\n  File "a.py", line 1, in <module>\n    {code}\n', 1)
    found = explained_with(tmp_path, {"src/target/llvm/llvm_module.cc": note("Another CPU.")}, log)
    assert (found is not None) == has_note
