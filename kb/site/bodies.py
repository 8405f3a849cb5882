"""Limits on request bodies: their size, and how many large ones are processed at once."""

import tempfile
import threading

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from kb.accounts.refusals import View, not_found, refuse
from kb.runs import attachments

LARGE_BYTES = 256 * 1024
_PIECE = 64 * 1024


def refuse_huge(get_response: View) -> View:
    """Refuse a huge request from its header, before any of it is read or spooled to disk."""

    def middleware(request: HttpRequest) -> HttpResponse:
        most, reason = _limit(request)
        if _length(request) > most:
            return refuse(request, 413, reason)
        if "\0" in request.path:  # Any view could hand it to PostgreSQL, which refuses it.
            return not_found(request)
        return get_response(request)

    return middleware


def read_chunked(get_response: View) -> View:
    """Spool a chunked request and set its length, since Django would read none of it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        if "HTTP_TRANSFER_ENCODING" not in meta or not meta.get("wsgi.input_terminated"):
            return get_response(request)
        most, reason = _limit(request)
        with tempfile.SpooledTemporaryFile(LARGE_BYTES) as spool:
            while piece := meta["wsgi.input"].read(_PIECE):
                spool.write(piece)
                if spool.tell() > most:
                    return refuse(request, 413, reason)
            meta["CONTENT_LENGTH"] = str(spool.tell())
            spool.seek(0)
            request._stream = spool  # type: ignore[assignment]
            return get_response(request)

    return middleware


def take_turns(get_response: View) -> View:
    """Let each process handle one large paste at a time, while one more may wait.

    That leaves its other threads, and half of the interpreter's time, for small requests.
    """
    places, turn = threading.Semaphore(2), threading.Lock()

    def middleware(request: HttpRequest) -> HttpResponse:
        if _length(request) < LARGE_BYTES or attachments.is_upload(request):
            return get_response(request)
        _ = request.body  # Read it first, so that a slow sender does not hold the lock.
        if not places.acquire(blocking=False):
            return refuse(request, 429, "Other large logs are being read. Try again shortly.", 5)
        try:
            with turn:
                return get_response(request)
        finally:
            places.release()

    return middleware


def _length(request: HttpRequest) -> int:
    length = str(request.META.get("CONTENT_LENGTH") or "0")
    return int(length[:19]) if length.isdecimal() else 0


def _limit(request: HttpRequest) -> tuple[int, str]:
    """This request's size limit in bytes, and the message for exceeding it."""
    what = "A thread" if request.path.startswith("/curate/import/") else "A log"
    return attachments.prepare_request(request) or (
        settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        f"That is too large. {what} can be 5 MB at most; send the part with the error.",
    )
