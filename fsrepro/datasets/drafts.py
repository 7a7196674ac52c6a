"""Write files whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def drafts_for(folder: Path) -> Iterator[Path]:
    """Lend an empty folder, whose files move into `folder` unless there is an error."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fsrepro-", dir=folder) as drafts:
        yield Path(drafts)
        for draft in sorted(Path(drafts).iterdir()):
            draft.move_into(folder)


def write_files(files: dict[str, bytes], folder: Path) -> None:
    """Write each content under its name. No file is replaced until all are written."""
    with drafts_for(folder) as drafts:
        for name, content in files.items():
            (drafts / name).write_bytes(content)
