"""A run's attachments: their limits, and their transfer to a worker through the database."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from django.conf import settings
from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest

from kb.accounts.refusals import Rejected
from kb.runs.models import Attachment, Chunk, Run
from matcher.logs.types import MAX_LOG_BYTES
from runner.sandbox.limits import MIB
from runner.sandbox.process import SNIPPET

Upload: TypeAlias = "File[bytes]"

MAX_FILES = 64
CHUNK_BYTES = MIB
_FORM_ROUTES = ("/runs/new/", "/api/v1/runs/upload")
_JSON_ROUTE = "/api/v1/runs"


class _NamelessFiles(FileUploadHandler):
    """Spool uploads to unnamed files.

    Django's named files stay on disk if the process is killed.
    """

    def new_file(self, *args: Any, **options: Any) -> None:
        super().new_file(*args, **options)
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 (The request closes it.)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> Any:
        self.file.seek(0)
        return UploadedFile(self.file, self.file_name, self.content_type, file_size)


def max_bytes() -> int:
    return int(settings.RUN_ATTACHMENTS_MB * MIB)


def limit_in_words() -> str:
    return f"Attachments can be {MAX_FILES} files and {settings.RUN_ATTACHMENTS_MB} MB in all."


def is_upload(request: HttpRequest) -> bool:
    return request.path in _FORM_ROUTES and request.content_type == "multipart/form-data"


def prepare_request(request: HttpRequest) -> tuple[int, str] | None:
    """For a request that starts a run, return its size limit and the message for exceeding it.

    Its files are spooled to disk, however small. Returns None for any other request.
    """
    if is_upload(request):
        request.upload_handlers = [_NamelessFiles(request)]
        return max_bytes() + 2 * MAX_LOG_BYTES, f"That is too large. {limit_in_words()}"
    if request.path == _JSON_ROUTE:
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        advice = f"Send larger files as a form to {_FORM_ROUTES[1]}. {limit_in_words()}"
        return most, f"A run can be {most // MIB} MB as JSON. {advice}"
    return None


def check(uploads: Sequence[Upload]) -> None:
    names = [upload.name or "" for upload in uploads]
    if len(names) > MAX_FILES or sum(upload.size for upload in uploads) > max_bytes():
        raise Rejected(limit_in_words(), 413)
    for name in names:
        if not re.fullmatch(r"[^./\\][^/\\]*", name) or not name.isprintable():
            raise Rejected("An attachment needs a plain file name, with no folder or leading dot.")
        if len(name.encode()) > 100:
            raise Rejected("An attachment's name can have 100 bytes at most. Rename it.")
        if name == SNIPPET or names.count(name) > 1:
            raise Rejected(f"The name {name} is taken. Rename the attachment.")
    for upload in uploads:
        if next(upload.chunks(100), b"").startswith(b"version https://git-lfs."):
            advice = "Run `git lfs pull`, and attach it again."
            raise Rejected(f"{upload.name} is a Git LFS pointer, not the file itself. {advice}")


def store(run: Run, uploads: Sequence[Upload]) -> None:
    for upload in uploads:
        attachment = Attachment.objects.create(run=run, name=upload.name or "", size=upload.size)
        for content in upload.chunks(CHUNK_BYTES):
            Chunk.objects.create(attachment=attachment, content=content)


@contextmanager
def on_disk(run: Run) -> Iterator[dict[str, Path]]:
    """The run's attachments by name, as temporary files.

    They are removed even if the worker is killed.
    """
    with ExitStack() as files:
        paths = {}
        for attachment in run.attachments.all():
            file = files.enter_context(tempfile.TemporaryFile(dir=settings.DATA_DIR))
            for pk in attachment.chunks.order_by("pk").values_list("pk", flat=True):
                file.writelines(Chunk.objects.filter(pk=pk).values_list("content", flat=True))
            file.flush()
            paths[attachment.name] = Path(f"/proc/self/fd/{file.fileno()}")
        yield paths
