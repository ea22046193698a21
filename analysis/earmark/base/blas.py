"""Keeps BLAS to one thread while Earmark computes."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@cache
def _pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  It has a BLAS of its own, which must be loaded to be limited.

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """More threads spin on our small matrices, change the rounding, and overflow small stacks.

    The limit is the whole process's, so the last to leave lifts it.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_pools().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
