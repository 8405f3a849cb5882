"""Notes for tests, on real places of the bundled index."""

from matcher.notes.library import Library
from matcher.notes.reading import Notes
from matcher.source.messages.index import bundled_index

ONNX = "python/tvm/relax/frontend/onnx/onnx_frontend.py"


def note(text, function="", read="0.27"):
    return f"## {function}\n\n" * bool(function) + f"blame: code\nread: {read}\n\n{text}\n\n"


def library_of(folder, files):
    for path, text in files.items():
        file = folder / f"{path}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    return Library(Notes(folder), bundled_index())
