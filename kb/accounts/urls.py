from django.urls import include, path, re_path
from django.views.generic import TemplateView

from kb.accounts import views
from kb.accounts.refusals import not_found

urlpatterns = [
    path("", views.account, name="account"),
    path("link/<str:secret>/", views.sign_in_link, name="sign-in-link"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/", views.change_role, name="change-role"),
    path("password/set/", views.set_password),
    path("password/reset/", TemplateView.as_view(template_name="account/lost_password.html")),
    # The site sends no mail, so allauth's pages that need it are hidden.
    re_path(r"^(?:email|confirm-email|password/reset|login/code)/", not_found),
    path("", include("allauth.urls")),
]
