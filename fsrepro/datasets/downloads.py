"""Fetch a dataset from its owner, and put the owner's files into the prepared layout."""

import io
import time
import zipfile
from pathlib import PurePosixPath
from urllib.parse import urljoin

import numpy as np
import pandas as pd
import requests
from python_calamine import load_workbook
from requests.adapters import HTTPAdapter, Retry
from scipy.io import loadmat
from unlzw3 import unlzw

from fsrepro.datasets import prepared
from fsrepro.datasets.catalog import DatasetInfo

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases/"
FACES = "https://ndownloader.figshare.com/files/5976027"  # where scikit-learn takes them from
_TIMEOUT = (3, 30)  # seconds to connect, and to wait for more bytes
_MOST_SECONDS, _MOST_BYTES = 300, 50_000_000  # for one file
_RETRY = Retry(
    total=2,
    connect=1,
    status_forcelist=[429, 500, 502, 503, 504],
    backoff_factor=0.5,
    raise_on_status=False,
    respect_retry_after_header=False,
)


def download(info: DatasetInfo) -> tuple[pd.DataFrame, pd.Series]:
    """Return X and y from the first address that has them, or raise OSError about each."""
    addresses, at = [FACES], info.download
    if "folder" in at:
        addresses = [UCI + at["folder"], urljoin(UCI, f"/static/public/{at['zip']}.zip")]
    failures = []
    for address in addresses:
        try:
            table = _faces(address, info) if address == FACES else _from_uci(address, info)
            return prepared.verified(table, info, "the download")
        except ConnectionError as error:
            failures.append(str(error))
        except Exception as error:  # a login page, say, in place of the file
            failures.append(f"{address} is not the expected file: {error}")
    raise OSError("; ".join(failures))


def _fetch(address: str) -> bytes:
    content, deadline = bytearray(), time.monotonic() + _MOST_SECONDS
    try:
        with requests.Session() as session:
            session.mount(address.partition(":")[0] + "://", HTTPAdapter(max_retries=_RETRY))
            answer = session.get(address, timeout=_TIMEOUT, stream=True)
            if not answer.ok:
                raise ConnectionError(f"{address} answered {answer.status_code} {answer.reason}")
            for piece in answer.iter_content(1024):
                content += piece
                if len(content) > _MOST_BYTES or time.monotonic() > deadline:
                    raise ConnectionError(f"{address} sent too much, or too slowly")
    except requests.RequestException as error:
        raise ConnectionError(f"{address} did not answer ({type(error).__name__})") from error
    return bytes(content)


def _from_uci(address: str, info: DatasetInfo) -> pd.DataFrame:
    names = info.download["files"]
    if address.endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(_fetch(address)))
        members = {PurePosixPath(member).name: member for member in archive.namelist()}
        files = [archive.read(members[name]) for name in names]
    else:
        files = [_fetch(f"{address}/{name}") for name in names]
    if info.name in ("breast_tissue", "lsvt"):
        table = _from_workbook(files[0], info)
    else:
        texts = map(unlzw, files) if names[0].endswith(".Z") else files
        sep = info.download.get("sep", ",")
        parts = [prepared.read_text(io.BytesIO(text), sep=sep, header=None) for text in texts]
        table = pd.concat(parts, ignore_index=True)
    if info.name == "horse_colic":
        # Column 2 is the hospital number, 23 the label, and the rest describe the lesion itself.
        table = table.iloc[:, :24].drop(columns=2)
    return table.set_axis([*info.columns, prepared.LABEL], axis=1)


def _from_workbook(content: bytes, info: DatasetInfo) -> pd.DataFrame:
    book = load_workbook(io.BytesIO(content))

    def sheet(name: str) -> pd.DataFrame:
        names, *rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        return pd.DataFrame(rows, columns=names)

    data = sheet("Data")
    if info.name == "lsvt":
        return pd.concat([data.iloc[:, :310], sheet("Binary response")], axis=1)
    return data[[*data.columns.drop(["Case #", "Class"]), "Class"]]


def _faces(address: str, info: DatasetInfo) -> pd.DataFrame:
    pixels = loadmat(io.BytesIO(_fetch(address)))["faces"].T  # each image column by column
    glasses = np.zeros(len(pixels))
    for first, last in info.download["glasses"]:
        glasses[first : last + 1] = 1
    images = (pixels - pixels.min()).reshape(-1, 64, 64).transpose(0, 2, 1)
    return prepared.image_table(images, glasses, info)
