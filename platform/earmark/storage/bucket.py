"""Storage in an S3 bucket. Each machine keeps copies of the files that it reads."""

import os
import posixpath
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage
from storages.backends.s3 import S3Storage  # type: ignore[import-untyped]

from earmark.storage.disk import PARTIAL, delete_tree, files_below, written_whole

KEEP_COPIES_SECONDS = 7 * 86_400
STALLED_SECONDS = 600


class _Reader:
    """boto3 closes what it uploads, and the file is the caller's."""

    def __init__(self, file: File[bytes]) -> None:
        self.read = file.read


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        patience = Config(connect_timeout=5, retries={"max_attempts": 2}, max_pool_connections=32)
        super().__init__(client_config=patience, **options)
        self.copies: Path = settings.HOME / "cache"

    @cached_property
    def client(self) -> Any:
        # Unlike the connection that each thread is given, a client can be shared.
        return self.connection.meta.client

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError) as error:
            raise ConnectionError(f"The bucket {self.bucket_name} failed: {error}") from error

    def _copy_of(self, name: str) -> Path:
        return Path(FileSystemStorage(self.copies).path(name))

    def _key(self, name: str) -> str:
        return posixpath.join(self.location, name)

    def _listing(self, prefix: str) -> dict[str, Any]:
        root = self._key("")
        pages = self.client.get_paginator("list_objects_v2").paginate(
            Bucket=self.bucket_name, Prefix=self._key(prefix and f"{prefix}/")
        )
        with self._reaching():
            entries = [entry for page in pages for entry in page.get("Contents", ())]
        return {entry["Key"].removeprefix(root): entry for entry in entries}

    def _download(self, name: str) -> None:
        with self._reaching(), suppress(self.client.exceptions.NoSuchKey):
            found = self.client.get_object(Bucket=self.bucket_name, Key=self._key(name))
            with written_whole(self._copy_of(name)) as file:
                file.writelines(found["Body"].iter_chunks(1 << 20))
                file.flush()
                # Every machine then gives browsers the same Last-Modified and ETag.
                os.utime(file.fileno(), (time.time(), _stamp(found)))

    def _is_current(self, name: str, entry: Any) -> bool:
        with suppress(FileNotFoundError):
            copy = self._copy_of(name).stat()
            return (copy.st_size, copy.st_mtime) == (entry["Size"], _stamp(entry))
        return False

    def _save(self, name: str, content: File[bytes]) -> str:
        content.seek(0)
        with self._reaching():
            key = self._key(name)
            self.client.upload_fileobj(_Reader(content), self.bucket_name, key)
        self._copy_of(name).unlink(missing_ok=True)
        return name

    def names(self, prefix: str) -> list[str]:
        return list(self._listing(prefix))

    def folders(self, prefix: str) -> list[str]:
        with self._reaching():
            return list(self.listdir(prefix)[0])

    def local_file(self, name: str) -> Path:
        if not self._copy_of(name).exists():
            self._download(name)
        return self._copy_of(name)

    def local_folder(self, prefix: str) -> Path:
        entries = self._listing(prefix).items()
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(self._download, [n for n, e in entries if not self._is_current(n, e)]))
        return self._copy_of(prefix)

    def remove(self, prefix: str) -> None:
        keys = [{"Key": self._key(name)} for name in (prefix, *self.names(prefix))]
        for batch in batched(keys, 1000):
            with self._reaching():
                reply = self.client.delete_objects(
                    Bucket=self.bucket_name, Delete={"Objects": batch}
                )
            # S3 answers 200 even if it deleted none of them.
            if errors := reply.get("Errors"):
                raise ConnectionError(
                    f"The bucket {self.bucket_name} did not delete {errors[0]['Key']}: "
                    f"{errors[0]['Code']}."
                )
        delete_tree(self._copy_of(prefix))

    def tidy(self) -> None:
        """Drop copies that nobody reads, and those of files that another machine erased."""
        for partial in self.copies.rglob(f"*{PARTIAL}"):
            with suppress(FileNotFoundError):
                if time.time() - partial.stat().st_ctime > STALLED_SECONDS:
                    partial.unlink()
        copies = list(files_below(self.copies))
        stored = self._listing("") if copies else {}
        for copy in copies:
            name = copy.relative_to(self.copies).as_posix()
            with suppress(FileNotFoundError):
                unread = time.time() - copy.stat().st_atime > KEEP_COPIES_SECONDS
                if unread or name not in stored or not self._is_current(name, stored[name]):
                    copy.unlink()


def _stamp(entry: Any) -> int:
    return int(entry["LastModified"].timestamp())
