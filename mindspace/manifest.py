"""A package's manifest, and the whole package as a ZIP."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from django.db.models import F, QuerySet
from zipstream import ZipStream

from accounts.errors import Unavailable
from mindspace import links, storage, thumbnails
from mindspace.models import Artifact, Kind, Package

SCHEMA_VERSION = 1

Json = dict[str, Any]


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def heading_of(package: Package) -> Json:
    return {
        "packageId": package.pk,
        "userId": package.owner.number,
        "sessionId": package.session,
        "title": package.title,
        "status": package.status,
        "uri": package.uri,
        "storagePrefix": package.storage_prefix,
    }


def manifest_of(package: Package) -> Json:
    artifacts = entries_of(package.artifacts.all())
    return {"schemaVersion": SCHEMA_VERSION, **heading_of(package), "artifacts": artifacts}


def entries_of(artifacts: QuerySet[Artifact]) -> list[Json]:
    # Plain values: building five model objects for each row takes several times as long.
    rows = artifacts.values(
        *("id", "kind", "asset_id", "publication_id", "display_name", "created_at"),
        *("message_id", "run_id", "role", "sort_order"),
        name=F("asset__name"),
        page=F("asset__page"),
        published_as=F("asset__page__publication"),
        **{
            field: F(f"asset__current__{field}")
            for field in ("number", "mime_type", "key", "size", "thumbnail_key", "thumbnail_size")
        },
        written_by=F("asset__current__run_id"),
        frozen_key=F("publication__key"),
        frozen_size=F("publication__version__size"),
        frozen_number=F("publication__version__number"),
        frozen_by=F("publication__version__run_id"),
    )
    return [_entry(dict(row)) for row in rows]


def _entry(row: Json) -> Json:
    entry = {
        "artifactId": row["id"],
        "kind": row["kind"],
        "displayName": row["display_name"] or row["name"],
        "mimeType": row["mime_type"],
        "sizeBytes": row["size"],
        "storageKey": row["key"],
        "canonicalUrl": links.asset_url(row["asset_id"]),
        "createdAt": milliseconds(row["created_at"]),
        "sortOrder": row["sort_order"],
        "version": row["number"],
        "assetId": row["asset_id"],
        "pageId": row["page"],
        "publicationId": row["published_as"],
        "messageId": row["message_id"],
        "agentRunId": row["run_id"] or row["written_by"],
        "role": row["role"],
    }
    if row["kind"] == Kind.THUMBNAIL:
        entry |= {
            "displayName": f"{row['name']}.webp",
            "mimeType": thumbnails.MIME_TYPE,
            "sizeBytes": row["thumbnail_size"],
            "storageKey": row["thumbnail_key"],
            "canonicalUrl": links.asset_url(row["asset_id"], "thumbnail"),
        }
    elif row["publication_id"]:
        entry |= {
            "sizeBytes": row["frozen_size"],
            "storageKey": row["frozen_key"],
            "canonicalUrl": links.publication_url(row["publication_id"]),
            "version": row["frozen_number"],
            "agentRunId": row["frozen_by"],
        }
    return {name: value for name, value in entry.items() if value not in (None, "")}


class _Places:
    """Paths that extract side by side. A name that would clash is kept, in a further folder."""

    def __init__(self) -> None:
        self.tried: Counter[tuple[str, PurePosixPath]] = Counter()
        self.files: set[PurePosixPath] = set()
        self.folders: set[PurePosixPath] = set()

    def take(self, folder: str, name: str) -> str:
        # Windows and macOS take names that differ only in these ways for one.
        same = PurePosixPath(unicodedata.normalize("NFC", name).casefold())
        while True:
            self.tried[folder, same] += 1
            count = self.tried[folder, same]
            top = f"{folder} {count}" if count > 1 else folder
            path = top / same
            if path not in self.folders and self.files.isdisjoint(path.parents):
                self.files.add(path)
                self.folders.update(path.parents)
                return f"{top}/{name}"


def zip_of(package: Package) -> tuple[Iterator[bytes], int]:
    """The bytes and their count."""
    manifest = manifest_of(package)
    entries = manifest["artifacts"]
    if entries and storage.stat(entries[0]["storageKey"]) is None:  # while we can still say so
        raise Unavailable(storage.MISSING)
    archive = ZipStream(sized=True)
    places = _Places()
    for entry in entries:
        name = entry["displayName"]
        folder = {"thumbnail": "缩略图", "publication": "已发布"}.get(entry.get("role"), "文件")
        entry["zipPath"] = places.take(folder, name)
        archive.add(storage.stream(entry["storageKey"]), entry["zipPath"], size=entry["sizeBytes"])
    archive.add(json.dumps(manifest, ensure_ascii=False, indent=2), "manifest.json")
    return iter(archive), len(archive)
