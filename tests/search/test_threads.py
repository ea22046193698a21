import scipy.linalg  # noqa: F401  Its BLAS must be loaded before the limit is raised.
from threadpoolctl import threadpool_info, threadpool_limits

from earmark.base.blas import one_blas_thread
from earmark.search import build_index


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_indexing_uses_one_blas_thread_and_gives_the_others_back(track, tmp_path):
    seen = set()
    with threadpool_limits(2):
        before = blas_threads()
        build_index(track.path, tmp_path / "index", lambda *_: seen.update(blas_threads()))
        assert seen <= {1}
        assert blas_threads() == before


def test_the_limit_holds_until_the_last_of_two_overlapping_users_leaves():
    with threadpool_limits(2):
        before, first, second = blas_threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() <= {1}
        assert blas_threads() == before
