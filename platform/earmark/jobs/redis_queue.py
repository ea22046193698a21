"""Hands jobs to workers through RQ. Redis holds only their numbers, so losing it loses no work."""

import logging
import time
from collections.abc import Iterable
from functools import cache

from django.conf import settings
from django.db.models import Q
from redis import Redis, RedisError
from rq import Queue, SimpleWorker
from rq.serializers import JSONSerializer

from earmark.jobs import running

logger = logging.getLogger(__name__)


def _connect(**options: float) -> Queue:
    redis = Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, **options)
    return Queue("earmark", connection=redis, serializer=JSONSerializer)


@cache
def _queue() -> Queue:
    return _connect(socket_timeout=2)


def send(job_ids: Iterable[int]) -> None:
    try:
        for job_id in job_ids:
            _queue().enqueue(run_job, job_id, job_timeout=-1, result_ttl=0, failure_ttl=3600)
    except RedisError as error:
        logger.error("Redis does not answer, so jobs will wait until it does: %s", error)


def send_again() -> None:
    """For jobs that Redis lost or a worker abandoned. A job that is sent twice runs once."""
    if job_ids := list(running.free_jobs().order_by("id").values_list("id", flat=True)):
        try:
            send(job_ids if _queue().is_empty() else ())
        except RedisError as error:
            raise ConnectionError(f"Redis does not answer: {error}") from error


def run_job(job_id: int) -> None:
    running.reconnect_if_broken()
    if job := running.claim(Q(id=job_id)):
        running.run(job)


class _Worker(SimpleWorker):
    """Jobs run in this process, which has their libraries loaded already."""

    max_connection_wait_time = 2.0
    told_to_stop = False

    def handle_warm_shutdown_request(self) -> None:
        self.told_to_stop = True


def work() -> None:
    """RQ's worker gives up on some of Redis's failures, so another takes its place."""
    while True:
        worker = None
        try:
            queue = _connect()
            worker = _Worker([queue], connection=queue.connection, serializer=JSONSerializer)
            worker.work(logging_level="WARNING")
        except RedisError as error:
            logger.error("Redis does not answer: %s", error)
        if worker and worker.told_to_stop:
            return
        time.sleep(1)
