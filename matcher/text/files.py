"""Read the files that people edit, and name the file and line of whatever is wrong."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from matcher.text.decoding import UNICODE, decode

Model = TypeVar("Model", bound=BaseModel)


class FileError(ValueError):
    def __init__(self, path: Path, line: int, reason: str) -> None:
        super().__init__(f"{path}:{line}: {reason}")


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise FileError(path, 1, error.strerror or "cannot be read") from None
    if (text := decode(data, UNICODE)) is None:
        raise FileError(path, 1, "not UTF-8; save the file as UTF-8")
    return text.replace("\r\n", "\n")


def read_json_lines(path: Path, model: type[Model]) -> dict[int, Model]:
    """The object on each line that is not empty, by the line's number."""
    objects = {}
    for number, line in enumerate(read_text(path).encode().splitlines(), 1):
        try:
            if line.strip():
                objects[number] = model.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            reason = ": ".join(map(str, (*first["loc"][:1], first["msg"])))
            raise FileError(path, number, reason) from None
    return objects
