from ninja import NinjaAPI

from kb.api import cases, match, names, search
from kb.porting import api as porting
from kb.reports import api as reports
from kb.runs import api as runs
from kb.runs.access import refuse_run
from kb.runs.rejections import Rejected

api = NinjaAPI(
    title="tvmkb",
    version="1",
    description="Find the case for an Apache TVM error, and run a snippet to confirm it.",
    urls_namespace="api",
)
api.add_exception_handler(Rejected, refuse_run)  # type: ignore[arg-type]
api.add_router("", match.router)
api.add_router("", cases.router)
api.add_router("", reports.router)
api.add_router("", runs.router)
api.add_router("", porting.router)
api.add_router("", names.router)
api.add_router("", search.router)
