from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage


class Bucket(S3Storage):  # type: ignore[misc]
    """S3, or a store that speaks it, such as Aliyun OSS or Tencent COS."""

    errors = (Boto3Error, BotoCoreError, ClientError)

    def __init__(self, *, addressing_style: str, **options: Any) -> None:
        self.has_own_domain = addressing_style == "domain"
        super().__init__(
            # Given a Config, django-storages ignores its own settings for these.
            client_config=Config(
                s3={"addressing_style": "path" if self.has_own_domain else addressing_style},
                signature_version="s3v4",
                # OSS and COS refuse the checksum trailer that boto3 otherwise sends.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
                ignore_configured_endpoint_urls=True,
                connect_timeout=3,
                read_timeout=30,
                retries={"mode": "standard", "total_max_attempts": 2},
            ),
            transfer_config=TransferConfig(use_threads=False),  # one part in memory at a time
            security_token=None,
            session_profile=None,
            **options,
        )

    @cached_property
    def connection(self) -> Any:
        """One for all threads: each request has a new thread, and a client is slow to make."""
        connection = super().connection
        if self.has_own_domain:
            connection.meta.client.meta.events.register("before-sign.s3", self._drop_bucket_name)
        return connection

    def _drop_bucket_name(self, request: Any, **details: Any) -> None:
        """A custom domain stands for the bucket, which boto3 has no addressing style for."""
        url = urlsplit(request.url)
        path = url.path.removeprefix(f"/{self.bucket_name}")
        request.url = url._replace(path=path or "/").geturl()

    def chunks(self, name: str, size: int, part: range | None = None) -> Iterator[bytes]:
        """`open` would first download the whole object into memory."""
        asked = {"Range": f"bytes={part.start}-{part.stop - 1}"} if part else {}
        try:
            body = self._object(name).get(**asked)["Body"]
        except self.connection.meta.client.exceptions.NoSuchKey:
            raise FileNotFoundError(name) from None
        with closing(body):
            yield from body.iter_chunks(size)

    def copy(self, source: str, target: str) -> None:
        origin = {"Bucket": self.bucket_name, "Key": self._object(source).key}
        self._object(target).copy_from(CopySource=origin)

    def _object(self, name: str) -> Any:
        return self.bucket.Object(self._normalize_name(name))
