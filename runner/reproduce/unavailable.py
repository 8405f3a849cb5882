"""Failures that come from what the sandbox lacks, and say nothing about the user's code."""

import re

from matcher.logs.types import LoggedError

# TVM's own modules come and go between releases, and that is an error worth matching.
_TVM_MODULES = r"(?!(?:tvm|topi|nnvm|vta)\b)"
_LACKS = (
    # Our own script for a model says why it could not check TVM's results.
    (r"^(?:NotChecked|ModelInvalid): (.+)", "{}"),
    (
        r"No module named 'torch'",
        "It needs the Python package torch, which this runtime does not have. The site's operator "
        "can add it with `tvmkb runtime add RUNTIME --torch`.",
    ),
    (
        rf"No module named '{_TVM_MODULES}([\w.]+)'|(\w+) is required .{{0,200}}[Pp]lease install"
        r"|[Pp]lease install (?:the )?(?!its?\b)(\w+)",
        "It needs the Python package {}, which this runtime does not have.",
    ),
    (
        r"Device API (\w+) is not enabled|device_api\.(\w+)|target\.build\.(\w+) is not enabled"
        r"|(CUDA)(?: Error|: |Error: | driver)|No (OpenCL) (?:platform|device)"
        r"|Cannot find (cuda) path|\b(nvcc|nvrtc|libcuda|cudnn|cublas|cuDNN|cuBLAS)\b",
        "It needs a device or toolkit ({}) that the sandbox does not have.",
    ),
    (
        r"Cannot find (?:global )?function tvm\.contrib\.(\w+)",
        "It needs a TVM that was built with {}, and this runtime was not.",
    ),
    (
        r"URLError|Network is unreachable|failure in name resolution|Name or service not known"
        r"|Connection refused|Failed to connect to|[Cc]annot connect to|Connect to \S+ failed",
        "It needs the network or a remote device, and the sandbox has neither.",
    ),
    (
        r"No such file or directory: '([^']+)'|Cannot open (?:file:? )?(\S+)"
        r"|(\S+): cannot open shared object file|^FileNotFoundError: (?!\[)(\S+)",
        "It needs the file {}. Attach it and run again.",
    ),
    (
        r"^NameError: name '(\w+)' is not defined",
        "It uses {}, which the snippet does not define. Add the code that does.",
    ),
    (
        r"the following arguments are required|^EOFError: EOF when reading a line",
        "It expects command-line arguments or input. Put the values in the snippet.",
    ),
)


def missing_from_sandbox(error: LoggedError) -> str:
    """What the code needs and cannot have here, in a sentence; empty if the error is its own."""
    for pattern, sentence in _LACKS:
        if found := re.search(pattern, f"{error.type}: {error.message}"):
            return sentence.format(next(filter(None, found.groups()), "")[:400])
    return ""
