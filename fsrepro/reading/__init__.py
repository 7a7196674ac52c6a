"""Read a user's table from a file, without guessing silently."""

from fsrepro.reading.context import ReadError, ReadWarning, find_column
from fsrepro.reading.reader import read_table
