"""Error responses: for what a view refuses, and for failures outside any one view."""

import sys

import psycopg
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from kb.accounts.refusals import REFUSED, answer_refusal, refuse
from kb.site.logs import causes

_OUTAGES = (OperationalError, InterfaceError, psycopg.OperationalError, psycopg.InterfaceError)


class AnswerRefusals(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return answer_refusal(request, error) if isinstance(error, REFUSED) else None


def bad_request(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return refuse(request, 400, "This request is malformed or too large.")


def forbidden(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return refuse(request, 403, "You may not do that.")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = "This form is out of date, or came from another site. Allow cookies, reload and retry."
    return refuse(request, 403, text)


def server_error(request: HttpRequest) -> HttpResponse:
    # The queue wraps the database's errors in its own, and a failed rollback can hide one.
    if any(isinstance(each, _OUTAGES) for each in causes(sys.exception())):
        return refuse(request, 503, "The database is not available. Try again shortly.", 5)
    return refuse(request, 500, "The site failed. The fault is ours, and it is in the site's log.")
