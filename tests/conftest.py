import pytest


@pytest.fixture(scope="session", autouse=True)
def offline():
    """No unit test reaches for the network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSREPRO_OFFLINE", "1")
        yield


@pytest.fixture
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FSREPRO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
