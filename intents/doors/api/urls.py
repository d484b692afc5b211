from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from intents.doors.api.approvals import Decide, Resend
from intents.doors.api.chat import Chat
from intents.doors.api.envelope import no_such_route
from intents.doors.api.operations import OneDeveloper, Tools, UnknownOperation, operation_routes

urlpatterns = [
    path("api/chat", Chat.as_view()),
    *operation_routes(),
    path("api/operations/<name>", UnknownOperation.as_view()),
    path("api/dev/<str:dev_id>", OneDeveloper.as_view()),
    path("api/approval/<int:release_id>/decide", Decide.as_view()),
    path("api/approval/request", Resend.as_view()),
    path("api/tools", Tools.as_view()),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path(
        "api/docs",
        SpectacularSwaggerSplitView.as_view(url_name="schema", template_name="api/docs.html"),
        name="api-docs",
    ),
    re_path("^api/", csrf_exempt(no_such_route)),
]
