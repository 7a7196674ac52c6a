import pytest

from fsrepro.datasets.drafts import write_files


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_files_are_replaced_together_or_not_at_all(tmp_path):
    folder = tmp_path / "new" / "report"
    write_files({"a": b"old", "b": b"old"}, folder)
    with pytest.raises(TypeError):
        write_files({"a": b"new", "b": None}, folder)
    assert contents(folder) == {"a": b"old", "b": b"old"}
    write_files({"a": b"new"}, folder)
    assert contents(folder) == {"a": b"new", "b": b"old"}
