from django.urls import path

from kb.pastes import sharing, views, yours

urlpatterns = [
    path("", views.paste_box, name="home"),
    path("feedback/<slug:slug>/", views.feedback, name="feedback"),
    path("yours/", yours.yours, name="yours"),
    path("share/", sharing.share, name="share"),
    path("p/<slug:pk>/", sharing.shared, name="shared"),
    path("p/<slug:pk>/send/", sharing.send_in, name="send-paste"),
    path("p/<slug:pk>/delete/", sharing.delete, name="delete-paste"),
]
