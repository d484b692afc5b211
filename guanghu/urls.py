from django.contrib import admin
from django.urls import include, path

from accounts.views.entrance import sign_in
from guanghu.health import healthz, server_error
from intents.attachments import open_handout

handler500 = server_error

urlpatterns = [
    path("healthz", healthz),
    path("", include("intents.doors.chat.urls")),
    path("", include("onboarding.urls")),
    path("", include("autonomy.urls")),
    path("", include("routine.urls")),
    path("", include("approvals.urls")),
    path("", include("records.urls")),
    path("", include("mindspace.urls")),
    path("mindspace/handouts/<handout_id>", open_handout, name="handout"),
    path("", include("conversations.urls")),
    path("", include("accounts.urls")),
    path("", include("intents.doors.api.urls")),  # last: it answers for any other /api/ path
    path("admin/login/", sign_in),  # the admin's own form is neither throttled nor audited
    path("admin/", admin.site.urls),
]
