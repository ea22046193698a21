"""Brings the database up to date before anything uses it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from filelock import FileLock

from earmark.base import EarmarkError

MIGRATION_LOCK = int.from_bytes(b"earmark")


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / "migrate.lock", timeout=300):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])


def migrate() -> None:
    try:
        with _one_at_a_time():
            try:
                call_command("migrate", "--check", verbosity=0, skip_checks=True)
            except SystemExit:
                call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        name, reason = settings.DATABASES["default"]["NAME"], " ".join(str(error).split())
        raise EarmarkError(f"Cannot use the database {name}: {reason}") from error
