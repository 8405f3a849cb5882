"""Refuse a request: with JSON for the API, and with a page for a browser."""

from collections.abc import Callable
from http import HTTPStatus

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django_htmx.http import HttpResponseClientRedirect
from ninja import Schema

from matcher.logs.types import UnreadableLog

View = Callable[[HttpRequest], HttpResponse]


class Refusal(Schema):
    detail: str | list[dict[str, object]]


class Rejected(Exception):
    """A view raises this to refuse its request. The message is shown to the user."""

    def __init__(self, reason: str, status: int = 422, retry_after: int = 0) -> None:
        super().__init__(reason)
        self.status, self.retry_after = status, retry_after


REFUSED = (Rejected, UnreadableLog)
"""What any page or API call may raise. `answer_refusal` makes the response."""


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/") and not request.path.endswith("/docs")


def wait_header(seconds: int) -> dict[str, str]:
    return {"Retry-After": str(seconds)} if seconds else {}


def refuse(request: HttpRequest, status: int, reason: str, retry_after: int = 0) -> HttpResponse:
    headers = wait_header(retry_after)
    if is_api(request):
        return JsonResponse({"detail": reason}, status=status, headers=headers)
    name = "_refusal.html" if request.headers.get("HX-Request") else "refusal.html"
    context = {"title": HTTPStatus(status).phrase, "reason": reason}
    # The page has no menu if there is no user, as in early middleware or a database outage.
    known = request if status < 500 and hasattr(request, "user") else None
    return HttpResponse(render_to_string(name, context, known), status=status, headers=headers)


def ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    if is_api(request):
        response = refuse(request, 401, "Sign in, or send a token: Authorization: Bearer <token>.")
        response["WWW-Authenticate"] = "Bearer"
        return response
    redirect = redirect_to_login(request.get_full_path() if request.method == "GET" else "/")
    if request.headers.get("HX-Request"):
        return HttpResponseClientRedirect(redirect.url, status=401)
    return redirect


def answer_refusal(request: HttpRequest, error: Rejected | UnreadableLog) -> HttpResponse:
    if error.status == 401:
        return ask_to_sign_in(request)
    return refuse(request, error.status, str(error), getattr(error, "retry_after", 0))


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return refuse(request, 404, "There is nothing here. Shared answers and runs expire.")
