"""Who may do what, in each access mode (docs/access.md)."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, Literal, ParamSpec

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.functional import SimpleLazyObject

from kb.accounts.models import Role, User
from kb.accounts.refusals import Rejected

Action = Literal["run", "propose", "import", "curate"]
P = ParamSpec("P")
Guarded = Callable[Concatenate[HttpRequest, P], HttpResponse]


def signed_in(request: HttpRequest) -> User | None:
    user = request.user
    return user if isinstance(user, User) else None


def can(request: HttpRequest, action: Action) -> bool:
    if action == "run" and settings.ACCESS == "local":
        return True
    if settings.ACCESS == "public" and action in settings.OPEN_TO_ALL:
        return True
    user = signed_in(request)
    if user is None:
        return False
    proposes = action in ("propose", "import") and user.role == Role.CONTRIBUTOR
    return action == "run" or proposes or user.is_curator


def require(request: HttpRequest, action: Action) -> None:
    """Raise Rejected unless this visitor may do that."""
    if not can(request, action):
        needed = "curator" if action == "curate" else "contributor"
        status = 403 if signed_in(request) else 401
        raise Rejected(f"This needs the {needed} role. A curator can give it to you.", status)


def requires(action: Action) -> Callable[[Guarded[P]], Guarded[P]]:
    def decorate(view: Guarded[P]) -> Guarded[P]:
        @wraps(view)
        def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
            require(request, action)
            return view(request, *args, **kwargs)

        return guarded

    return decorate


def template_context(request: HttpRequest) -> dict[str, Any]:
    actions: tuple[Action, ...] = ("run", "propose", "curate")
    allowed = SimpleLazyObject(lambda: {action: can(request, action) for action in actions})
    return {"access": settings.ACCESS, "signup_open": settings.SIGNUP, "can": allowed}
