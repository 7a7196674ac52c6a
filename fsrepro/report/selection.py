"""selection.json: the choice as data, and how to apply it to another file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from fsrepro.datasets.drafts import drafts_for
from fsrepro.reading.context import Context, ReadError
from fsrepro.reading.retyping import TYPES, read_columns

FORMAT = 1
_WRITERS = (".csv", ".csv.gz", ".parquet", ".pq")


@dataclass(frozen=True)
class Selection:
    """The part of a selection.json that says what to read, and how."""

    columns: list[str]
    target: str
    types: dict[str, str]
    reading: dict[str, Any]
    settled: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> Selection:
        """Read the file, or raise ValueError if it is none of ours or of a later format."""
        try:
            record = json.loads(path.read_bytes())
            later = record["format"] > FORMAT
            if not later:
                names = [*record["columns"], record["target"]]
                types = {name: record["types"][name] for name in names}
                if record["format"] != FORMAT or not set(types.values()) <= set(TYPES):
                    raise ValueError("it has an unknown format or type")
                reading, settled = dict(record["reading"]), dict(record["settled"])
                Context(**reading)
                return cls(record["columns"], record["target"], types, reading, settled)
        except (ValueError, TypeError, KeyError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} is not a selection from fsrepro select: {cause}.") from None
        raise ValueError(
            f"{path} has format {record['format']}, and this fsrepro reads format {FORMAT}. "
            "Upgrade fsrepro."
        )

    def apply(self, file: Path, out: Path, **reading: Any) -> tuple[pd.DataFrame, list[str]]:
        """Write the chosen columns of `file` to `out`. Return them, and the reader's warnings."""
        if not out.name.lower().endswith(_WRITERS):
            raise ValueError(f"`out` must end in .csv, .csv.gz or .parquet, unlike {out.name!r}.")
        as_text = out.suffix.lower() in (".csv", ".gz")
        # Three rows may be too few to tell a header by.
        options: dict[str, Any] = {"header": self.settled.get("header") is not False}
        context = Context(**options | self.reading | reading, earlier=self.settled)
        table = read_columns(file, self.types, self.target, context, as_text=as_text)
        with drafts_for(out.parent) as drafts:
            if as_text:
                table.to_csv(drafts / out.name, index=False, lineterminator="\n")
            else:
                try:
                    table.to_parquet(drafts / out.name, index=False, engine="pyarrow")
                except ImportError:
                    raise ReadError("Parquet needs: pip install 'fsrepro[parquet]'.") from None
        return table, context.warnings
