"""Fetch a dataset from its owner, and put the owner's files into the prepared layout."""

import io
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pooch
from sklearn.datasets import fetch_olivetti_faces
from unlzw3 import unlzw

from fsrepro.datasets import prepared
from fsrepro.datasets.catalog import DatasetInfo

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases/"
_TIMEOUT = (3, 30)  # seconds to connect, and to wait for more bytes

# Images that show glasses, first and last included. From R. Garreta and G. Moncecchi,
# Learning scikit-learn: Machine Learning in Python, 2013.
_GLASSES = (
    "10-19 30-32 37-38 50-59 63-64 69-69 120-121 124-139 160-161 164-169 180-182 185-185 "
    "189-192 194-194 196-199 260-279 300-309 330-339 358-369"
)
_BRIGHTEST_PIXEL = 242  # scikit-learn divides the grey levels by this


def download(info: DatasetInfo) -> pd.DataFrame:
    """Return the owner's table, with our column names and the label last."""
    if info.name == "olivetti_faces":
        return _olivetti(info)
    return _FROM_UCI[info.name]().set_axis([*info.columns, prepared.LABEL], axis=1)


def _fetch(address: str, member: str | None = None) -> bytes:
    """Return a file of UCI's, or the named member of a zip file."""
    pooch.get_logger().setLevel("WARNING")  # its notes on stderr would end up in notebooks
    with tempfile.TemporaryDirectory() as scratch:
        # No hash of the bytes: the caller checks the values, which every source shares.
        path = pooch.retrieve(
            UCI + address,
            known_hash=None,
            fname="download",
            path=scratch,
            downloader=pooch.HTTPDownloader(timeout=_TIMEOUT),
            processor=pooch.Unzip() if member else None,
        )
        if member:
            (path,) = (file for file in path if Path(file).name == member)
        content = Path(path).read_bytes()
    return unlzw(content) if address.endswith(".Z") else content


def _text(address: str, sep: str = ",") -> pd.DataFrame:
    return prepared.read_text(io.BytesIO(_fetch(address)), sep=sep, header=None)


def _horse_colic() -> pd.DataFrame:
    parts = [_text(f"horse-colic/horse-colic.{part}", r"\s+") for part in ("data", "test")]
    # Column 2 is the hospital number, 23 the label, and the rest describe the lesion itself.
    return pd.concat(parts, ignore_index=True).iloc[:, :24].drop(columns=2)


def _breast_tissue() -> pd.DataFrame:
    book = io.BytesIO(_fetch("00192/BreastTissue.xls"))
    sheet = pd.read_excel(book, sheet_name="Data", engine="calamine")
    return sheet[[*sheet.columns.drop(["Case #", "Class"]), "Class"]]


def _lsvt() -> pd.DataFrame:
    book = _fetch("00282/LSVT_voice_rehabilitation.zip", member="LSVT_voice_rehabilitation.xlsx")
    sheets = pd.read_excel(io.BytesIO(book), sheet_name=None, engine="calamine")
    return pd.concat([sheets["Data"].iloc[:, :310], sheets["Binary response"]], axis=1)


def _olivetti(info: DatasetInfo) -> pd.DataFrame:
    images = np.rint(fetch_olivetti_faces(n_retries=1, delay=0.1).images * _BRIGHTEST_PIXEL)
    glasses = np.zeros(len(images))
    for run in _GLASSES.split():
        first, last = map(int, run.split("-"))
        glasses[first : last + 1] = 1
    return prepared.image_table(images, glasses, info)


_FROM_UCI: dict[str, Callable[[], pd.DataFrame]] = {
    "arrhythmia": lambda: _text("arrhythmia/arrhythmia.data"),
    "breast_tissue": _breast_tissue,
    "credit_approval": lambda: _text("credit-screening/crx.data"),
    "heart_cleveland": lambda: _text("heart-disease/processed.cleveland.data"),
    "heart_statlog": lambda: _text("statlog/heart/heart.dat", r"\s+"),
    "horse_colic": _horse_colic,
    "ilpd": lambda: _text("00225/Indian%20Liver%20Patient%20Dataset%20(ILPD).csv"),
    "lsvt": _lsvt,
    "page_blocks": lambda: _text("page-blocks/page-blocks.data.Z", r"\s+"),
    "qsar_biodegradation": lambda: _text("00254/biodeg.csv", ";"),
    "seeds": lambda: _text("00236/seeds_dataset.txt", r"\s+"),
    "soybean_small": lambda: _text("soybean/soybean-small.data"),
    "waveform": lambda: _text("waveform/waveform.data.Z"),
}
