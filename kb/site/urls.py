from django.contrib.sitemaps.views import sitemap
from django.urls import include, path

from kb.api.routes import api
from kb.cases.feeds import CaseSitemap
from kb.notes.views import NoteSitemap
from kb.ops import health, metrics

_SITEMAPS = {"cases": CaseSitemap, "notes": NoteSitemap}

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("readyz", health.readyz, name="readyz"),
    path("metrics", metrics.scrape, name="metrics"),
    path("api/v1/", api.urls),
    path("accounts/", include("kb.accounts.urls")),
    path("curate/import/", include("kb.imports.urls")),
    path("curate/", include("kb.curation.urls")),
    path("sitemap.xml", sitemap, {"sitemaps": _SITEMAPS}, name="sitemap"),
    path("", include("kb.browse.urls")),
    path("", include("kb.cases.urls")),
    path("", include("kb.notes.urls")),
    path("", include("kb.reports.urls")),
    path("", include("kb.runs.urls")),
    path("", include("kb.assistant.urls")),
    path("port/", include("kb.porting.urls")),
    path("", include("kb.pastes.urls")),
]

handler400 = "kb.site.errors.bad_request"
handler403 = "kb.site.errors.forbidden"
handler404 = "kb.accounts.refusals.not_found"
handler500 = "kb.site.errors.server_error"
