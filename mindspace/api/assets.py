from typing import Annotated, get_args

from django.core.files import File
from django.http import HttpResponseBase
from pydantic import Field, InstanceOf, WithJsonSchema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import Actor
from accounts.api import body_of
from accounts.errors import Invalid
from accounts.names import quoted
from mindspace import access, assets, filetypes, links, serving, sharing, spaces
from mindspace.api.base import FileBody, MindSpaceView, paged
from mindspace.api.fields import (
    Fields,
    Paging,
    Text,
    TextOrBlank,
    VersionNumber,
    documented,
    one_of,
)
from mindspace.api.shapes import asset_json, version_json
from mindspace.manifest import Json
from mindspace.models import Category, Package, Publication, Tool


def chosen_package(by: Actor, package_id: str | None) -> Package | None:
    """An agent's files go into its package, whether or not it says so."""
    if package_id:
        return access.package_of(by, package_id)
    return by.capability.package if isinstance(by, access.AgentRun) else None


class Space(MindSpaceView):
    @documented("space", "我的空间：分类和用量")
    def get(self, request: Request) -> Response:
        access.require_tool(self.by, None)
        return Response(spaces.space_of(self.by.developer))


class AssetQuery(Paging):
    category: Annotated[str, one_of(Category.values)] | None = Field(None, title="分类")
    package_id: Text | None = Field(None, title="文件包")


class Assets(MindSpaceView):
    @documented("assets", "文件列表", query=AssetQuery)
    def get(self, request: Request) -> Response:
        query = AssetQuery.parse(request.query_params.dict())
        rows = access.assets_of(self.by)
        if query.category:
            rows = rows.filter(category=query.category)
        if query.package_id:
            rows = access.within(access.package_of(self.by, query.package_id), rows)
        return paged(rows, query, asset_json)


class Upload(Fields):
    file: Annotated[
        InstanceOf[File],  # type: ignore[type-arg]
        WithJsonSchema({"type": "string", "format": "binary"}),
    ] = Field(title="文件")
    package_id: TextOrBlank | None = Field(None, title="文件包")
    asset_id: Text | None = Field(None, title="原来的文件", description="作为这个文件的新版本")
    message_id: Text = Field("", max_length=128, title="消息")


class Uploads(MindSpaceView):
    parser_classes = (FileBody,)
    writes = {"POST": ("save_file", Tool.WRITE)}

    @documented("upload", "上传一个文件", Upload, media_type="multipart/form-data")
    def post(self, request: Request) -> Response:
        by, owner = self.by, self.by.developer
        access.require_write(by, Tool.WRITE)
        if "file" not in request.FILES:
            raise Invalid("没有收到完整的文件（file），请重新上传。")
        fields = Upload.parse(request.data)
        if len(request.FILES.getlist("file")) > 1:
            raise Invalid("一次请求只能上传一个文件。")
        file, package = fields.file, chosen_package(by, fields.package_id)
        name = str(file.name)
        old = access.asset_of(by, fields.asset_id) if fields.asset_id else None
        if package and not old:
            old = assets.published_as(by, access.within(package, access.assets_of(by)), name)
        if old and filetypes.type_of(name) != old.current.mime_type:
            raise Invalid(f"新版本的类型要和{quoted(old)}一样。")

        with assets.drafted(owner, package, name, file) as draft:

            def commit() -> Json:
                if old:
                    return asset_json(assets.add_version(by, old, draft))
                kind = filetypes.kind_of(draft.mime_type, generated=bool(access.run_of(by)))
                message = fields.message_id
                new = assets.add_asset(by, owner, package, name, draft, kind, message_id=message)
                return asset_json(new)

            return self.once([fields.sent("file"), name, draft.sha256], commit)


class OneAsset(MindSpaceView):
    writes = {"DELETE": ("delete_file", None)}

    @documented("asset", "一个文件和它的各个版本")
    def get(self, request: Request, asset_id: str) -> Response:
        asset = access.asset_of(self.by, asset_id)
        versions = [version_json(version) for version in asset.versions.all()]
        return Response({**asset_json(asset), "versions": versions})

    @documented("delete_asset", "删除文件，连同各个版本和它的发布")
    def delete(self, request: Request, asset_id: str) -> Response:
        assets.delete_asset(self.by, access.asset_of(self.by, asset_id))
        return Response({"assetId": asset_id, "status": "deleted"})


class DownloadQuery(Fields):
    variant: Annotated[links.Variant, one_of(get_args(links.Variant))] = Field(
        "original", title="形式"
    )
    version: VersionNumber | None = Field(None, title="版本")


class Download(MindSpaceView):
    @documented("download", "下载文件、预览或缩略图", query=DownloadQuery)
    def get(self, request: Request, asset_id: str) -> HttpResponseBase:
        query = DownloadQuery.parse(request.query_params.dict())
        asset = access.asset_of(self.by, asset_id)
        version = assets.version_of(asset, query.version)
        return serving.serve(request, asset.name, version, query.variant)


class NewLink(Fields):
    expires_in: int = Field(sharing.LINK_SECONDS, ge=1, le=sharing.LONGEST_LINK, title="有效秒数")


class SignedUrl(MindSpaceView):
    writes = {"POST": ("share_file", None)}

    @documented("signed_url", "生成一个会过期的链接", NewLink)
    def post(self, request: Request, asset_id: str) -> Response:
        fields = NewLink.parse(body_of(request))

        def sign() -> Json:
            share = sharing.share(self.by, access.asset_of(self.by, asset_id), fields.expires_in)
            return {
                "url": links.signed_url(share),
                "expiresAt": share.expires_at * 1000,
                "audience": "members" if share.members_only else "everyone",
            }

        return self.once(fields.sent(), sign)


class UrlQuery(Fields):
    url: Text = Field(max_length=4000, title="链接")


class Resolve(MindSpaceView):
    @documented("resolve", "一个链接指向我的哪个文件或发布", query=UrlQuery)
    def get(self, request: Request) -> Response:
        target = links.target_of(UrlQuery.parse(request.query_params.dict()).url)
        asset_id = target.page.asset_id if isinstance(target, Publication) else target.pk
        asset = asset_json(access.asset_of(self.by, asset_id))
        return Response({**asset, "canonicalUrl": links.canonical_url(target)})
