import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import File
from storages.backends.s3 import S3Storage

IN_MEMORY = 8 << 20


class BucketStorage(S3Storage):
    """S3 that fails as a folder does, with `OSError`, so that no caller need know which store it has."""

    def __init__(self, **options: Any) -> None:
        config = Config(
            s3={"addressing_style": "path"},  # works with any server, and needs no wildcard DNS
            defaults_mode="legacy",  # "auto" would ask a cloud's metadata service
            connect_timeout=3,
            read_timeout=30,
            retries={"mode": "standard", "total_max_attempts": 3},
            request_checksum_calculation="when_required",  # not every server knows Amazon's newer checksums
            response_checksum_validation="when_required",
        )
        super().__init__(client_config=config, transfer_config=TransferConfig(use_threads=False), **options)

    def __str__(self) -> str:
        return f"{self.endpoint_url}/{self.bucket_name}/{self.location}".rstrip("/")

    @contextmanager
    def _asking_about(self, name: str) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            code = error.response["Error"].get("Code")
            if code == "NoSuchKey":
                raise FileNotFoundError(errno.ENOENT, "The file store has no such file", name) from error
            raise OSError(f"The file store at {self} answered {code}.") from error
        except (BotoCoreError, Boto3Error) as error:
            raise OSError(f"The file store at {self} cannot be reached ({type(error).__name__}).") from error

    def _open(self, name: str, mode: str = "rb") -> File:
        """In one request, where the library makes three. A large file goes to disk, where it keeps all in memory."""
        copy = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        with self._asking_about(name):
            reply = self.bucket.meta.client.get_object(Bucket=self.bucket_name, Key=self._normalize_name(name))
            shutil.copyfileobj(reply["Body"], copy)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: File) -> str:
        with self._asking_about(name):
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with self._asking_about(name):
            super().delete(name)

    def exists(self, name: str) -> bool:
        with self._asking_about(name):
            return super().exists(name)

    def size(self, name: str) -> int:
        with self._asking_about(name):
            return super().size(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with self._asking_about(name):
            return super().listdir(name)
