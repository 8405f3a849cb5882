"""Rate limits, counted in the database so that they hold across processes and machines."""

import logging
import math
from ipaddress import ip_network
from typing import Literal

from django.conf import settings
from django.db import OperationalError, connection
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from kb.accounts.refusals import Rejected

RequestKind = Literal["paste", "run", "write"]
PER_MINUTE: dict[RequestKind, int] = {"paste": 240, "run": 30, "write": 30}

_COUNT = """
    INSERT INTO accounts_ratewindow AS w VALUES (%s, 1, clock_timestamp() + %s::interval)
    ON CONFLICT (key) DO UPDATE SET
        count = CASE WHEN w.closes > clock_timestamp() THEN w.count + 1 ELSE 1 END,
        closes = CASE WHEN w.closes > clock_timestamp() THEN w.closes ELSE excluded.closes END
    RETURNING count, extract(epoch FROM closes - clock_timestamp())
"""


def client_address(request: HttpRequest) -> str:
    """The client's address as our outermost proxy saw it. The client can forge earlier entries."""
    hops = request.headers.get("X-Forwarded-For", "").split(",")
    forwarded = hops[-settings.PROXIES].strip() if 0 < settings.PROXIES <= len(hops) else ""
    return forwarded or str(request.META.get("REMOTE_ADDR", ""))


def visitor(request: HttpRequest) -> str:
    """A stable id for the account, or else for the IP address, which it does not reveal."""
    if request.user.is_authenticated:
        return f"user-{request.user.pk}"
    address = client_address(request)
    if ":" in address and "." not in address:
        try:  # One IPv6 subscriber holds a whole /64.
            address = str(ip_network(f"{address}/64", strict=False))
        except ValueError:
            address = ""
    return salted_hmac("visitor", address, algorithm="sha256").hexdigest()[:32]


def count(key: str, window: str) -> tuple[int, float]:
    """Count one request. Returns the window's count, and the seconds until the window ends."""
    with connection.cursor() as cursor:
        cursor.execute(_COUNT, [key, window])
        used, left = cursor.fetchone()
    return used, float(left)


def throttle(request: HttpRequest, kind: RequestKind) -> None:
    """Count this request. Raises Rejected if it is one too many."""
    if not settings.RATE_LIMITS:
        return
    try:
        used, left = count(f"{kind}:{visitor(request)}", "1 minute")
    except OperationalError:  # With a full disk, pastes can still be answered.
        logging.getLogger(__name__).warning("Could not count a request for its rate limit")
        return
    if used > PER_MINUTE[kind]:
        wait = max(1, math.ceil(left))
        raise Rejected(f"Too many requests. Try again in {wait} seconds.", 429, wait)
