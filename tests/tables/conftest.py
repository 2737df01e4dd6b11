import pytest

from gd_regression.tables.options import ReadOptions
from gd_regression.tables.table import open_table


@pytest.fixture
def table_of(tmp_path):
    """Save text or bytes to a file and open it."""

    def table_of(content, **options):
        path = tmp_path / "run[1].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(path, ReadOptions(**options))

    return table_of


@pytest.fixture
def read(table_of):
    """Read every column of such a file."""

    def read(content, **options):
        table = table_of(content, **options)
        return table.read(table.names)

    return read
