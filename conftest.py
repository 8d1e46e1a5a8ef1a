import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """No test meets the results of another, or touches the user's cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


def pytest_xdist_auto_num_workers(config):
    """The whole suite uses every core. For a few chosen tests, workers take too long to start."""
    return 0 if config.option.file_or_dir or config.option.keyword else None
