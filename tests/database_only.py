"""A pytest plugin that keeps only the tests whose outcome can depend on the kind of database."""

FIXTURES = {"db", "transactional_db", "live_server"}
# These run real servers, which `tests.site` gives databases of the same kind.
WHOLE_FILES = {"test_road.py", "test_openapi.py"}


def pytest_collection_modifyitems(config, items):
    def is_kept(item):
        marked = item.get_closest_marker("django_db") or FIXTURES & set(item.fixturenames)
        return marked or item.path.name in WHOLE_FILES

    config.hook.pytest_deselected(items=[item for item in items if not is_kept(item)])
    items[:] = filter(is_kept, items)
