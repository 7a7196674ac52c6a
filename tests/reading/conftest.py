import pytest

from fsrepro import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return read


@pytest.fixture
def column(read):
    """The values of one column, read from a file with the given separator."""

    def column(*cells, separator=",", **options):
        rows = [f'"{cell}"{separator}{"ab"[n % 2]}\n' for n, cell in enumerate(cells)]
        return read(f"x{separator}y\n" + "".join(rows), header=True, **options)["x"]

    return column
