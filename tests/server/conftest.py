import pytest

from tests.services import S3, Postgres, Redis


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as service:
        yield service


@pytest.fixture(scope="package")
def s3():
    with S3() as service:
        yield service


@pytest.fixture
def redis():
    with Redis() as service:
        yield service
