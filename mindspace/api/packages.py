from typing import Annotated

from django.http import HttpResponseBase
from pydantic import AfterValidator, Field
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api import body_of
from accounts.errors import Invalid
from mindspace import access, filetypes, manifest, packages, serving, sharing
from mindspace.api.base import MindSpaceView, paged
from mindspace.api.fields import (
    Fields,
    Paging,
    Text,
    TextOrBlank,
    documented,
    one_of,
)
from mindspace.api.shapes import capability_json, package_json
from mindspace.limits import LONGEST_TITLE
from mindspace.manifest import Json
from mindspace.models import Asset, Kind, Package, Tool

Status = Package.Status


class PackageQuery(Paging):
    status: Annotated[str, one_of(Status.values)] | None = Field(None, title="状态")


class Packages(MindSpaceView):
    @documented("packages", "文件包列表", query=PackageQuery)
    def get(self, request: Request) -> Response:
        query = PackageQuery.parse(request.query_params.dict())
        wanted = [query.status] if query.status else [Status.ACTIVE, Status.ARCHIVED]
        return paged(access.packages_of(self.by).filter(status__in=wanted), query, package_json)


class NewPackage(Fields):
    session_id: Text = Field(title="对话")
    title: TextOrBlank = Field("", max_length=LONGEST_TITLE, title="标题")


class Ensure(MindSpaceView):
    writes = {"POST": ("ensure_package", None)}

    @documented("ensure", "取得一次对话的文件包，没有就建立", NewPackage)
    def post(self, request: Request) -> Response:
        by, fields = self.by, NewPackage.parse(body_of(request))
        session, title = fields.session_id, fields.title
        return self.once(
            fields.sent(),
            lambda: package_json(packages.ensure_package(by, by.developer, session, title)),
        )


class PackageEdit(Fields):
    status: Annotated[str, one_of([Status.ACTIVE, Status.ARCHIVED])] = Field(title="状态")


class OnePackage(MindSpaceView):
    writes = {"PATCH": ("archive_package", None), "DELETE": ("delete_package", None)}

    @documented("package", "一个文件包")
    def get(self, request: Request, package_id: str) -> Response:
        return Response(package_json(access.package_of(self.by, package_id)))

    @documented("archive", "归档或恢复文件包", PackageEdit)
    def patch(self, request: Request, package_id: str) -> Response:
        package, fields = (
            access.package_of(self.by, package_id),
            PackageEdit.parse(body_of(request)),
        )

        def change() -> Json:
            packages.set_archived(self.by, package, fields.status == Status.ARCHIVED)
            return package_json(package)

        return self.once(fields.sent(), change)

    @documented("delete_package", "删除文件包，连同其中的文件和发布")
    def delete(self, request: Request, package_id: str) -> Response:
        package = access.package_of(self.by, package_id)
        packages.delete_package(self.by, package)
        return Response(package_json(package))


class Manifest(MindSpaceView):
    @documented("manifest", "文件包的清单")
    def get(self, request: Request, package_id: str) -> Response:
        return Response(manifest.manifest_of(access.package_of(self.by, package_id)))


class Zip(MindSpaceView):
    @documented("zip", "把文件包连同清单下载为一个 ZIP")
    def get(self, request: Request, package_id: str) -> HttpResponseBase:
        package = access.package_of(self.by, package_id)
        name = f"{filetypes.as_name(package.title)}.zip"
        return serving.Stream(*manifest.zip_of(package), "application/zip", name)


class NewArtifact(Fields):
    asset_id: Text | None = Field(None, title="文件")
    page_id: Text | None = Field(None, title="页面")
    publication_id: Text | None = Field(None, title="发布")
    kind: Annotated[str, one_of(k for k in Kind if k != Kind.THUMBNAIL)] | None = Field(
        None, title="种类"
    )
    display_name: Annotated[Text, AfterValidator(filetypes.checked_name)] | None = Field(
        None, title="名字"
    )
    message_id: Text | None = Field(None, max_length=128, title="消息")
    run_id: Text | None = Field(None, max_length=128, alias="agentRunId", title="Agent 的运行")
    role: Text | None = Field(None, max_length=40, title="用途")
    sort_order: int | None = Field(None, ge=-(10**9), le=10**9, title="顺序")


class Artifacts(MindSpaceView):
    writes = {"POST": ("add_artifact", Tool.WRITE)}

    @documented("add_artifact", "把已有的文件、页面或发布加入文件包", NewArtifact)
    def post(self, request: Request, package_id: str) -> Response:
        package, body = access.package_of(self.by, package_id), body_of(request)
        about = NewArtifact.parse(body).model_dump(exclude_none=True)
        asset = self._take_asset(about)
        if "run_id" in about and access.run_of(self.by):
            about["run_id"] = access.run_of(self.by)  # an agent signs as nobody else
        listed = asset.artifacts.filter(packages.ORIGINAL).values_list("kind", flat=True).first()
        usual = (
            Kind.PAGE
            if asset.as_page
            else filetypes.kind_of(asset.current.mime_type, generated=False)
        )
        kind = Kind(about.pop("kind", None) or listed or usual)

        def add() -> Json:
            artifact = packages.add_artifact(self.by, package, asset, kind, **about)
            return manifest.entries_of(package.artifacts.filter(pk=artifact.pk))[0]

        return self.once(body, add)

    def _take_asset(self, fields: Json) -> Asset:
        lookups = {"asset_id": "pk", "page_id": "page", "publication_id": "page__publication"}
        given = {lookups[name]: fields.pop(name) for name in lookups if name in fields}
        if not given:
            raise Invalid("需要 assetId、pageId 或 publicationId 中的一个。")
        return access.one(access.assets_of(self.by), "文件", **given)


class NewCapability(Fields):
    allowed_tools: list[Annotated[str, one_of(Tool.values)]] = Field(
        [tool.value for tool in sharing.UNLESS_CHOSEN], min_length=1, title="工具"
    )
    expires_in: int = Field(
        sharing.CAPABILITY_SECONDS, ge=1, le=sharing.LONGEST_CAPABILITY, title="有效秒数"
    )


class Capabilities(MindSpaceView):
    writes = {"POST": ("issue_capability", None)}

    @documented("issue_capability", "授权一个 Agent 使用文件包", NewCapability)
    def post(self, request: Request, package_id: str) -> Response:
        package, fields = (
            access.package_of(self.by, package_id),
            NewCapability.parse(body_of(request)),
        )
        tools, seconds = fields.allowed_tools, fields.expires_in
        answer = self.once(
            fields.sent(),
            lambda: capability_json(sharing.issue_capability(self.by, package, tools, seconds)),
        ).data
        # Added afterwards, because the answer that is kept for a resend must hold no secret.
        return Response({**answer, "accessToken": sharing.token_of(answer["agentRunId"])})


class OneCapability(MindSpaceView):
    writes = {"DELETE": ("revoke_capability", None)}

    @documented("revoke_capability", "收回给 Agent 的授权")
    def delete(self, request: Request, run_id: str) -> Response:
        sharing.revoke_capability(self.by, run_id)
        return Response({"agentRunId": run_id, "status": "revoked"})
