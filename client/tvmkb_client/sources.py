"""Read a Python file as Python would, and write it back in the same encoding."""

import io
import tokenize
from dataclasses import dataclass
from pathlib import Path

from tvmkb_client.failures import BAD_INPUT, Failure


@dataclass(frozen=True)
class SourceFile:
    path: Path
    data: bytes
    encoding: str
    text: str
    """The text, with its original line endings."""

    @classmethod
    def read(cls, path: Path) -> "SourceFile":
        try:
            data = path.read_bytes()
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            return cls(path, data, encoding, data.decode(encoding))
        except OSError as error:
            raise Failure(BAD_INPUT, f"cannot read {path}: {error.strerror}") from None
        except (SyntaxError, UnicodeError):
            reason = "is not in the encoding that Python expects. Save it as UTF-8."
            if path.suffix.lower() != ".py":
                reason = "is not a Python script. If it holds an .onnx model, unpack that first."
            raise Failure(BAD_INPUT, f"{path} {reason}") from None

    def write(self, text: str) -> None:
        """Write in place, so that the file keeps its owner, its mode and its hard links."""
        try:
            data = text.encode(self.encoding)
            if not self.path.stat().st_mode & 0o222:  # Root could write it, so check the mode.
                raise Failure(BAD_INPUT, f"{self.path} is read-only, so it is left alone.")
            if self.path.read_bytes() != self.data:
                raise Failure(BAD_INPUT, f"{self.path} has changed meanwhile, so it is left alone.")
            try:
                self._overwrite(data)
            except BaseException:  # Even on a full disk, the old text fits where it was.
                self._overwrite(self.data)
                raise
        except (OSError, UnicodeError) as error:
            raise Failure(BAD_INPUT, f"cannot write {self.path}: {error}") from None

    def _overwrite(self, data: bytes) -> None:
        with self.path.open("r+b") as file:
            file.write(data)
            file.truncate()
