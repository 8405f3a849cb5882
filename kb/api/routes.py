from ninja import NinjaAPI

from kb.accounts.refusals import REFUSED, answer_refusal
from kb.api import cases, match, names, search
from kb.porting import api as porting
from kb.reports import api as reports
from kb.runs import api as runs

api = NinjaAPI(
    title="tvmkb",
    version="1",
    description="Find the case for an Apache TVM error, and run a snippet to confirm it.",
    urls_namespace="api",
)
for kind in REFUSED:
    api.add_exception_handler(kind, answer_refusal)  # type: ignore[arg-type]
api.add_router("", match.router)
api.add_router("", cases.router)
api.add_router("", reports.router)
api.add_router("", runs.router)
api.add_router("", porting.router)
api.add_router("", names.router)
api.add_router("", search.router)
