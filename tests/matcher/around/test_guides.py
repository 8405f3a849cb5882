import pytest

from matcher.around.explaining import Surroundings, guide_for
from matcher.around.reading import guides, provider_of, providers
from matcher.logs.parse import read_log
from matcher.neighbours.table import NAMES
from matcher.source.symbols import undefined_symbol


def raised(error, file="/venv/site-packages/tvm/base.py", function="<module>"):
    return f'Traceback (most recent call last):\n  File "{file}", line 4, in {function}\n    go()\n{error}'


def explained(log, version="0.19.0", general=True):
    reading = read_log(log)
    return guide_for(reading.errors[0], Surroundings(reading, version), general)


LLVM = "/src/tvm/src/target/llvm/codegen_llvm.cc:70:10:"
LOGS = {
    "onnx-mapping": raised("AttributeError: module 'onnx' has no attribute 'mapping'"),
    "ml-dtypes-too-old": raised("AttributeError: module 'ml_dtypes' has no attribute 'float4_e2m1fn'"),
    "numpy-old-alias": raised("AttributeError: module 'numpy' has no attribute 'int'."),
    "numpy-2-removed": raised("AttributeError: module 'numpy' has no attribute 'math'"),
    "numpy-binary": raised("ValueError: numpy.dtype size changed, may indicate binary incompatibility"),
    "protobuf-too-new": raised("TypeError: Descriptors cannot not be created directly."),
    "protobuf-too-old": raised("ImportError: cannot import name 'builder' from 'google.protobuf.internal'"),
    "onnx-model-too-new": raised("ValidationError: Your model ir_version 10 is higher than the checker's (9)."),
    "xgboost-interface": raised("ImportError: cannot import name 'rabit' from 'xgboost'"),
    "cython-compile": raised("Cython.Compiler.Errors.CompileError: tvm/_ffi/_cython/core.pyx"),
    "python-too-new": raised("AttributeError: module 'ast' has no attribute 'Str'"),
    "python-too-old": raised("TypeError: 'type' object is not subscriptable"),
    "llvm-pass-manager": f"{LLVM} fatal error: llvm/Transforms/IPO/PassManagerBuilder.h: No such file or directory",
    "llvm-header-moved": f"{LLVM} fatal error: 'llvm/ADT/Triple.h' file not found",
    "llvm-header-too-new": f"{LLVM} fatal error: 'llvm/TargetParser/Host.h' file not found",
    "llvm-interface": f"{LLVM} error: ‘class llvm::Type’ has no member named ‘getPointerElementType’",
    "cuda-htanh": 'tvm_kernels.cu(2): error: function "htanh" has already been defined',
    "cuda-host-compiler": "host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions later than 12 are not supported!",
    "cuda-name-missing": "src/a.cc:3:1: error: ‘CU_TENSOR_MAP_SWIZZLE_128B’ was not declared in this scope",
    "tvm-ffi-library-older": "ValueError: Function ffi.MapSize not found",
    "framework-moved": raised("ModuleNotFoundError: No module named 'torch.export'"),
    "symbol-kernel-runtime": "ld.lld: error: undefined symbol: TVMBackendAllocWorkspace",
    "symbol-wasm": 'LinkError: WebAssembly.instantiate(): Import #1 module="env" function="_ZN3tvm7runtime3FooEv" error: function import requires a callable',
    "symbol-python-binding": raised("AttributeError: function 'TVMArrayAlloc' not found"),
    "symbol-tvm-loading": raised("OSError: ./libapp.so: undefined symbol: _ZN3tvm7runtime3FooEv"),
    "symbol-tvm-linking": "d.cc:(.text+0x37): undefined reference to `vtable for tvm::runtime::Foo'",
    "symbol-known": "d.cc:(.text+0x37): undefined reference to `dlsym'",
    "symbol-unknown": "d.cc:(.text+0x37): undefined reference to `my_gemm'",
    "library-not-loaded": raised("OSError: libtinfo.so.5: cannot open shared object file: No such file or directory"),
    "library-not-loaded-macos": raised("OSError: dlopen(libtvm.dylib, 6): Library not loaded: /opt/lib/libLLVM.dylib"),
    "library-other-cpu-macos": raised("OSError: dlopen(libtvm.dylib): incompatible architecture (have 'arm64', need 'x86_64')"),
    "library-windows": raised("OSError: [WinError 193] %1 is not a valid Win32 application"),
    "library-not-linked": "/usr/bin/ld: cannot find -ltvm_runtime: No such file or directory",
    "header-standard": "a.cc:1:10: fatal error: 'cstddef' file not found",
    "header-missing": "a.cc(1): fatal error C1083: Cannot open include file: 'cudnn.h': No such file or directory",
    "program-missing": raised("FileNotFoundError: [Errno 2] No such file or directory: 'emcc'"),
    "program-missing-windows": raised("FileNotFoundError: [WinError 2] The system cannot find the file specified", function="_execute_child"),
    "package-missing": raised("ModuleNotFoundError: No module named 'tornado'"),
    "package-unknown": raised("ModuleNotFoundError: No module named 'pyxir'"),
    "package-half-imported": raised("ImportError: cannot import name 'te' from partially initialized module 'tvm'"),
    "model-lfs-pointer": raised("_pickle.UnpicklingError: Weights only load failed.\n\nUnsupported operand 118"),
    "model-onnx-unreadable": raised("google.protobuf.message.DecodeError: Error parsing message with type 'onnx.ModelProto'"),
    "model-onnx-empty": raised("ValueError: Model IR version 0 not supported. Must be at least after 1.1.0."),
    "model-external-data": raised("ValidationError: Data of TensorProto ( tensor name: w) should be stored in e.data, but it is not regular file."),
    "model-external-data-not-loaded": raised("ValueError: External tensor data requires an explicit base_dir"),
    "model-over-2gb": raised("ValueError: Message onnx.ModelProto exceeds maximum protobuf size of 2GB: 2500000000"),
    "model-not-torchscript": raised("RuntimeError: PytorchStreamReader failed locating file constants.pkl: file not found"),
    "model-weights-damaged": raised("SafetensorError: Error while deserializing header: header too large"),
    "model-json-unreadable": raised("json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)", function="load_config"),
    "download-failed": raised("urllib.error.HTTPError: HTTP Error 404: Not Found", "tvm/contrib/download.py"),
    "compiler-killed": "c++: fatal error: Killed signal terminated program cc1plus",
    "disk-full": raised("OSError: [Errno 28] No space left on device"),
    "cmake-too-old": "CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n  CMake 3.24 or higher is required.  You are running version 3.16.3",
    "cmake-too-new": "CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n  Compatibility with CMake < 3.5 has been removed from CMake.",
    "cmake-stale-cache": "CMake Error: Error: generator : Ninja\nDoes not match the generator used previously: Unix Makefiles",
    "cmake-submodule": "CMake Error at CMakeLists.txt:4 (add_subdirectory):\n  The source directory\n\n    /tvm/3rdparty/tvm-ffi\n\n  does not contain a CMakeLists.txt file.",
    "cmake-wrong-folder": 'CMake Error: The source directory "/tvm/src" does not appear to contain CMakeLists.txt.',
    "pip-wrong-folder": "ERROR: Directory 'python' is not installable. Neither 'setup.py' nor 'pyproject.toml' found.",
    "ndk-not-found": "CMake Error at CMakeDetermineSystem.cmake:130 (message):\n  Could not find toolchain file: /build/cmake/android.toolchain.cmake",
    "cmake-no-compiler": "CMake Error at CMakeLists.txt:2 (project):\n  No CMAKE_CXX_COMPILER could be found.",
    "cmake-package": "CMake Error: The following variables are used in this project, but they are set to NOTFOUND.\nPlease set them or make sure they are set and tested correctly in the CMake files:\nCUDA_CUDNN_LIBRARY",
    "cmake-module": "CMake Error at cmake/utils/FindLLVM.cmake:21 (list):\n  list GET given empty list",
    "windows-line-endings": "./prepare_libs.sh: line 2: $'\\r': command not found",
    "rust-target": "error[E0463]: can't find crate for `std`\n  |\n  = note: the `aarch64-linux-android` target may not be installed\n\nerror: could not compile `tokenizers-c` (lib) due to 1 previous error",
    "rust-too-old": "error: rustc 1.70.0 is not supported by the following package:",
    "rust-too-new": "error: implicit autoref creates a reference to the dereference of a raw pointer",
    "rust-step": "make[2]: *** [release/libtokenizers_c.a] Error 1",
    "java-package": "Chat.java:3: error: package org.apache.tvm does not exist",
    "emscripten-link": "emcc: error: wasm-ld failed (returned 1)",
    "link-other-platform": "/usr/bin/ld: lib0.o: error adding symbols: file in wrong format",
    "link-pic": "/usr/bin/ld: n.o: relocation R_X86_64_PC32 against symbol `g' can not be used when making a shared object; recompile with -fPIC",
    "link-twice": "/usr/bin/ld: n.c:(.text+0x0): multiple definition of `f'; n.o:n.c:(.text+0x0): first defined here",
    "link-msvc-runtime": "a.obj : error LNK2038: mismatch detected for 'RuntimeLibrary'",
    "compile-standard": "any.h:3:1: error: ‘is_convertible_v’ is not a member of ‘std’",
    "compile-dlpack": "main.cc:3:1: error: ‘DLContext’ was not declared in this scope",
    "compile-include": "a.h:3:1: error: ‘uint32_t’ does not name a type",
    "compile-werror": "w.cc:1:13: error: unused variable ‘u’ [-Werror=unused-variable]",
    "compile-flag": "g++: error: unrecognized command-line option ‘-mavx2’",
    "compile-source": "/tvm/src/ir/c.cc:1:41: error: ‘struct S’ has no member named ‘b’",
    "build-wrapper": "make: *** [Makefile:146: all] Error 2",
    "killed": "Killed",
    "illegal-instruction": "Illegal instruction (core dumped)",
    "heap-corrupted": "malloc(): corrupted top size",
    "crash-with-frames": 'Fatal Python error: Segmentation fault\n\nCurrent thread 0x01 (most recent call first):\n  File "build.py", line 4 in <module>',
    "crash": "Process finished with exit code 139 (interrupted by signal 11: SIGSEGV)",
    "hang": raised("KeyboardInterrupt"),
    "log-cut": raised(""),
}  # fmt: skip


@pytest.mark.parametrize("slug", [slug for slug in guides() if slug != "tvm-ffi-misfit"])
def test_each_guide_is_the_first_that_fits_its_log(slug):
    found = explained(LOGS[slug])
    assert found.url == f"/errors/around/{slug}"
    assert "<{" not in found.text and "source" not in found.caveat


def test_guides_name_only_flags_providers_and_neighbours_that_exist():
    kinds = {kind for provider in providers() for kind in provider.names}
    assert kinds == {"library", "header", "program", "module", "cmake", "symbol"}
    flags = {"general", "nearby", "bare", "own-sign", "in-tvm", "known-provider", "misfit", "cut"}
    for guide in guides().values():
        assert guide.title and guide.blame in ("environment", "model", "code")
        assert guide.flags <= flags and guide.provider in {"", *kinds}
        assert guide.neighbour in {"", *NAMES}


@pytest.mark.parametrize(
    "log",
    [
        raised("ModuleNotFoundError: No module named 'tornado'", "/app/server.py"),
        raised("OSError: libcudnn.so.8: cannot open shared object file", "/venv/torch/__init__.py"),
        raised("ImportError: libLLVM-14.so.1: cannot open shared object file", "/venv/numba/a.py"),
        raised("google.protobuf.message.DecodeError: Error parsing message", "/app/grpc.py"),
        raised("KeyboardInterrupt", "/app/server.py"),
        "main.c:1:10: fatal error: png.h: No such file or directory",
        "main.c:(.text+0x1): undefined reference to `png_read'",
        "make: *** [Makefile:3: all] Error 2",
    ],
)
def test_an_error_with_no_sign_of_tvm_gets_nothing(log):
    assert explained(log, None) is None


@pytest.mark.parametrize(
    "log",
    [
        raised("FileNotFoundError: [Errno 2] No such file or directory: 'model.onnx'"),
        raised("ModuleNotFoundError: No module named 'tvm.relay'"),
        raised("TVMError: Failed to load dynamic shared library libm1.so libm1.so: cannot open shared object file"),
        raised("RuntimeError: Compilation error:\n/tmp/src/tvm_kernels.cu(3): error: expected a type"),
        raised("ValueError: shapes differ"),
    ],
)  # fmt: skip
def test_other_errors_of_tvms_are_left_to_cases_and_notes(log):
    assert explained(log) is None


def test_a_general_guide_is_given_only_when_it_is_asked_for():
    assert explained("Killed", None) and not explained("Killed", None, general=False)


def test_the_logs_own_versions_are_judged_and_the_pin_is_given():
    log = f"-- Use llvm-config=/usr/bin/llvm-config-21\n{LOGS['llvm-interface']}"
    assert "LLVM `21`" in explained(log).text and '"llvmdev>=6,<21"' in explained(log).text
    assert "breaks no known bound" in explained(log, "0.22.0").text
    assert "outside these bounds" in explained(log, None).text
    assert '"python>=3.8,<3.14"' in explained(LOGS["python-too-new"]).text
    log = raised("OSError: libtvm_runtime.so: undefined symbol: _ZN3tvm3ffi3FooEv")
    wrong, right = (f"{log}\napache-tvm-ffi=={each}" for each in ("0.1.12", "0.1.14.post0"))
    assert "apache-tvm-ffi==0.1.14.post0" in explained(wrong, "0.27.0").text
    assert explained(right, "0.27.0").url.endswith("symbol-tvm-loading")


@pytest.mark.parametrize(
    ("message", "symbol"),
    [
        ("a.so: undefined symbol: _ZN3tvm7runtime6Module12LoadFromFileERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", "tvm::runtime::Module::LoadFromFile(std::string const&)"),
        ("Symbol not found: __ZTIN3tvm6ObjectE", "typeinfo for tvm::Object"),
        ('Undefined symbols for architecture arm64: "_TVMFuncCall", referenced from:', "TVMFuncCall"),
        ("error LNK2001: unresolved external symbol ?f@tvm@@YAXH@Z", "void __cdecl tvm::f(int)"),
        ('dlopen failed: cannot locate symbol "_ZN3tvm1fEv"', "tvm::f()"),
        ("undefined symbol: _ZN3tvm99cut", "_ZN3tvm99cut"),
    ],
)  # fmt: skip
def test_a_symbol_is_demangled_on_every_platform(message, symbol):
    assert undefined_symbol(message) == symbol


@pytest.mark.parametrize(
    ("kind", "name", "title"),
    [
        ("library", "libcuda.so.1", "NVIDIA's driver"),
        ("library", "libcudart.so.12", "The CUDA toolkit"),
        ("library", "libtvm_ffi.so", "TVM's FFI library"),
        ("symbol", "cuModuleLoadData", "NVIDIA's driver"),
        ("symbol", "cudnnCreate", "cuDNN"),
        ("symbol", "llvm::sys::getHostCPUName()", "LLVM"),
        ("cmake", "CUDA_CUDNN_LIBRARY", "cuDNN"),
        ("library", "libzmq.so.5", None),
        ("symbol", "clock_gettime", None),
    ],
)
def test_a_name_is_given_to_its_owner(kind, name, title):
    assert getattr(provider_of(kind, name), "title", None) == title
