"""Work in threads. NumPy, SciPy and libsndfile release the GIL, and threads share one cache."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

from earmark.base import EarmarkError


def default_workers() -> int:
    """Past four, threads mostly wait for each other."""
    return min(4, os.cpu_count() or 1)


def in_threads[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    stopped: Event | None = None,
) -> Generator[Result]:
    """Results in order, with only a few items begun ahead of the reader.

    `stopped` is set when no more results are wanted, so that long work can give up.
    """
    if workers == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(workers)
    begun: deque[Future[Result]] = deque()
    try:
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) > 8 * workers:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        if stopped:
            stopped.set()
        pool.shutdown(cancel_futures=True)


def check_all[Item, Result](
    check: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> list[Result]:
    """`check` of each item. One error names every faulty file, so that one pass mends them all."""

    def outcome(item: Item) -> Result | EarmarkError:
        try:
            return check(item)
        except EarmarkError as error:
            return EarmarkError(str(error))

    outcomes = list(in_threads(outcome, items, workers))
    if faults := [str(result) for result in outcomes if isinstance(result, EarmarkError)]:
        more = [f"{len(faults) - 50} more files are faulty."] if len(faults) > 50 else []
        raise EarmarkError("\n".join(faults[:50] + more))
    return [result for result in outcomes if not isinstance(result, EarmarkError)]
