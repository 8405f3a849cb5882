from django.urls import path

from kb.imports import views
from kb.imports.sync import progress

urlpatterns = [
    path("", views.start, name="start-import"),
    path("sources/", progress.sources_page, name="report-sources"),
    path("<uuid:pk>/", views.show, name="import"),
    path("<uuid:pk>/control/", views.stop_or_resume, name="control-import"),
    path("<uuid:pk>/leads/<int:lead_id>/", views.cite_or_draft, name="import-lead"),
]
