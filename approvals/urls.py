from django.urls import path, re_path

from approvals import views
from approvals.sites import views as sites

_ADDRESS = r"(?:/(?P<address>.*))?$"
_IN_MODULE = rf"(?P<module>[-\w]+){_ADDRESS}"

urlpatterns = [
    path("releases", views.release_list, name="releases"),
    path("releases/<int:release_id>", views.release, name="release"),
    path("releases/<int:release_id>/decide", views.decide, name="decide"),
    re_path(rf"^sites/production/{_IN_MODULE}", sites.live, name="site"),
    re_path(rf"^sites/shared/(?P<key>[-\w]+)/{_IN_MODULE}", sites.shared, name="shared-site"),
    re_path(rf"^sites/preview/{_IN_MODULE}", sites.latest, name="latest-preview"),
    re_path(rf"^sites/commit/(?P<commit>[0-9a-f]+)/{_IN_MODULE}", sites.pinned),
    re_path(
        rf"^sites/release/(?P<release_id>[0-9]{{1,12}}){_ADDRESS}", sites.of_release, name="preview"
    ),
]
