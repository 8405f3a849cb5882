from django.urls import path

from kb.curation import dashboard, editor, gaps, history, preview

urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
    path("sent/<slug:pk>/dismiss/", dashboard.dismiss, name="dismiss"),
    path("gaps/", gaps.gaps, name="gaps"),
    path("new/", editor.new_case, name="new-case"),
    path("preview/", preview.preview, name="preview"),
    path("revisions/<int:pk>/", editor.edit, name="edit"),
    path("revisions/<int:pk>/discard/", editor.discard, name="discard"),
    path("revisions/<int:pk>/answer/", editor.answer, name="answer-proposal"),
    path("revisions/<int:pk>/revert/", history.revert, name="revert"),
    path("cases/<slug:slug>/", history.history, name="history"),
    path("cases/<slug:slug>/edit/", editor.edit_case, name="edit-case"),
    path("cases/<slug:slug>/change/", history.change, name="change-case"),
]
