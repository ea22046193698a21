"""How long a connection waits for another to let go of the database."""

from typing import Any


def limit_wait(connection: Any, seconds: float, **signal: object) -> None:
    """After so long, a statement that is waiting for a lock raises OperationalError."""
    setting = "PRAGMA busy_timeout" if connection.vendor == "sqlite" else "SET lock_timeout"
    with connection.cursor() as cursor:
        cursor.execute(f"{setting} = {round(1000 * seconds)}")


def is_locked(error: Exception) -> bool:
    """Whether such a wait ran out. Django has no exception of its own for that."""
    return "database is locked" in str(error) or "lock timeout" in str(error)
