import pytest

from repositories import Repo, isolated_environment

pytest_plugins = ["pull_requests"]


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """No test sees the developer's git settings, or the variables of a hook or a CI job around it."""
    isolated_environment(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "project")
