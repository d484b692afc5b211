import io

from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api import body_of
from mindspace import access, assets, filetypes, links, publications
from mindspace.api.assets import chosen_package
from mindspace.api.base import MindSpaceView, paged
from mindspace.api.fields import (
    Fields,
    Paging,
    Text,
    TextOrBlank,
    VersionNumber,
    documented,
)
from mindspace.api.shapes import page_json, publication_json, version_json
from mindspace.limits import LARGEST_JSON_WITH_TEXT, LARGEST_TEXT, LONGEST_TITLE
from mindspace.manifest import Json
from mindspace.models import Kind, Tool


class PageEdit(Fields):
    html: str = Field(min_length=1, title="页面的内容")

    def content(self) -> io.BytesIO:
        encoded = self.html.encode()
        assets.require_size("页面的 HTML", len(encoded), LARGEST_TEXT)
        return io.BytesIO(encoded)


class NewPage(PageEdit):
    title: Text = Field(max_length=LONGEST_TITLE, title="标题")
    package_id: TextOrBlank | None = Field(None, title="文件包")


class Pages(MindSpaceView):
    writes = {"POST": ("save_file", Tool.WRITE)}

    @documented("pages", "页面列表", query=Paging)
    def get(self, request: Request) -> Response:
        rows = access.assets_of(self.by).filter(page__isnull=False)
        return paged(
            rows, Paging.parse(request.query_params.dict()), lambda asset: page_json(asset.page)
        )

    @documented("create_page", "新建页面", NewPage)
    def post(self, request: Request) -> Response:
        by, owner = self.by, self.by.developer
        access.require_write(by, Tool.WRITE)
        fields = NewPage.parse(body_of(request, LARGEST_JSON_WITH_TEXT))
        package, title = chosen_package(by, fields.package_id), fields.title
        name = filetypes.page_name(title)
        with assets.drafted(owner, package, name, fields.content()) as draft:

            def commit() -> Json:
                asset = assets.add_asset(by, owner, package, name, draft, Kind.PAGE, title=title)
                return page_json(asset.page)

            return self.once([fields.sent("html"), draft.sha256], commit)


class OnePage(MindSpaceView):
    writes = {"PATCH": ("save_file", Tool.WRITE)}

    @documented("page", "一个页面：现在的 HTML 和各个版本")
    def get(self, request: Request, page_id: str) -> Response:
        page = access.page_of(self.by, page_id)
        html = assets.read_text(page.asset, LARGEST_TEXT)
        versions = [version_json(version) for version in page.asset.versions.all()]
        return Response({**page_json(page), "html": html, "versions": versions})

    @documented("edit_page", "保存页面的新版本；再次发布之前别人看不到", PageEdit)
    def patch(self, request: Request, page_id: str) -> Response:
        by, asset = self.by, access.page_of(self.by, page_id).asset
        access.require_write(by, Tool.WRITE)
        html = PageEdit.parse(body_of(request, LARGEST_JSON_WITH_TEXT)).content()
        with assets.drafted(by.developer, chosen_package(by, None), asset.name, html) as draft:
            return self.once(
                draft.sha256, lambda: page_json(assets.add_version(by, asset, draft).page)
            )


class Publishing(Fields):
    version: VersionNumber | None = Field(None, title="版本")


class Publish(MindSpaceView):
    writes = {"POST": ("publish_page", Tool.PUBLISH)}

    @documented("publish", "发布页面，默认是最新的版本", Publishing)
    def post(self, request: Request, page_id: str) -> Response:
        by, page = self.by, access.page_of(self.by, page_id)
        access.require_write(by, Tool.PUBLISH)
        fields = Publishing.parse(body_of(request))
        version = assets.version_of(page.asset, fields.version)
        with publications.frozen(page, version) as key:

            def commit() -> Json:
                return publication_json(publications.publish(by, page, version, key), exists=True)

            return self.once(fields.model_dump(), commit)


class OnePublication(MindSpaceView):
    writes = {"DELETE": ("withdraw_page", None)}

    @documented("publication", "一次发布的状态和链接")
    def get(self, request: Request, publication_id: str) -> Response:
        publication = access.publication_of(self.by, publication_id)
        return Response(publication_json(publication, links.object_exists(publication)))

    @documented("withdraw", "撤下发布；链接从此失效")
    def delete(self, request: Request, publication_id: str) -> Response:
        publications.withdraw(self.by, access.publication_of(self.by, publication_id).pk)
        return Response({"publicationId": publication_id, "status": "withdrawn"})
