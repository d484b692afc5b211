from django.urls import include, path

from mindspace import links, public, views
from mindspace.service import calls

urlpatterns = [
    path(f"{links.API}/", include("mindspace.api.urls")),
    path(links.PAGES, views.my_packages, name="my-space"),
    path(f"{links.PAGES}/files", views.my_files, name="my-files"),
    path(f"{links.PAGES}/files/<asset_id>", views.one_file, name="my-file"),
    path(f"{links.PAGES}/published", views.my_publications, name="my-publications"),
    path(f"{links.PAGES}/packages/<package_id>", views.one_package, name="my-package"),
    path(f"{links.PAGES}/panel/<uuid:conversation_id>", views.panel, name="files-panel"),
    path(f"{links.PUBLISHED}/<publication_id>", public.published_page, name="published-page"),
    path(f"{links.SHARED}/<token>", public.shared_file, name="shared-file"),
    path(f"{links.LEGACY}/<user_id>/public/<path:name>.html", public.old_link, name="old-link"),
    path(f"{calls.PATH}/<name>", calls.answer_call),
]
