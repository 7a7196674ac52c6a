import functools
import http.server
import os
import shutil
import socket
import threading
import zipfile
from pathlib import Path

import ncompress
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.io import savemat
from sklearn.datasets import load_wine

from fsrepro import load_dataset
from fsrepro.cli.data import data_command as data
from fsrepro.datasets import (
    DatasetUnavailableError,
    dataset_info,
    dataset_names,
    downloads,
    loading,
    prepared,
)
from fsrepro.datasets.resources import resource_dir

FOLDER = Path(os.environ.get("FSREPRO_DATA") or "no folder")
BUNDLED = [name for name in dataset_names() if dataset_info(name).built_from]
OTHERS = [name for name in dataset_names() if name not in BUNDLED]


def folder_copy(name):
    path = prepared.find_file(FOLDER, name)
    if path is None:
        pytest.skip(f"FSREPRO_DATA has no copy of {name}")
    return path


def assert_as_catalogued(name, X, y):
    info = dataset_info(name)
    assert X.shape == (info.rows, len(info.columns))
    assert y.nunique() == info.classes
    assert X.select_dtypes("category").columns.tolist() == info.nominal
    assert (X.drop(columns=info.nominal).dtypes == "float64").all()
    assert prepared.checksum(X, y) == info.checksum


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No folder, an empty cache, and no way to reach the real owners."""
    monkeypatch.delenv("FSREPRO_DATA", raising=False)
    monkeypatch.setenv("FSREPRO_OFFLINE", "1")
    monkeypatch.setattr(loading, "_download_cache", lambda: tmp_path / "cache")


class Owner(http.server.SimpleHTTPRequestHandler):
    """Answers 502 once for each file in the folder `faults`."""

    def do_GET(self):
        if fault := next(Path(self.directory).glob("faults/*"), None):
            fault.unlink()
            return self.send_error(502)
        return super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def owner(isolated, monkeypatch, tmp_path):
    """A folder served on this machine in UCI's place."""
    root = tmp_path / "owner"
    root.mkdir()
    handler = functools.partial(Owner, directory=root)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "UCI", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(downloads, "FACES", downloads.UCI + "faces.mat")
        monkeypatch.setattr(downloads, "_RETRY", downloads._RETRY.new(backoff_factor=0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FSREPRO_OFFLINE")
        yield root
        server.shutdown()


def publish(owner, address, content):
    (owner / address).parent.mkdir(parents=True, exist_ok=True)
    (owner / address).write_bytes(content)


def original(file):
    path = FOLDER / "upstream" / file
    if not path.exists():
        pytest.skip(f"FSREPRO_DATA has no upstream/{file}")
    return path.read_bytes()


def as_uci_text(table, sep):
    text = table.to_csv(header=False, index=False, na_rep="?", sep="|", lineterminator="\n")
    return text.replace("|", sep).encode()


def test_the_catalog_has_a_source_for_all_35():
    assert len(dataset_names()) == 35
    assert [name for name in dataset_names() if dataset_info(name).download] == OTHERS


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_data_needs_no_folder_or_network(name):
    assert_as_catalogued(name, *load_dataset(name))


@pytest.mark.parametrize("name", dataset_names())
def test_the_folder_gives_the_same_table(name):
    info = dataset_info(name)
    assert_as_catalogued(name, *prepared.typed(prepared.read_file(folder_copy(name), info), info))


def test_values_and_types_are_the_originals():
    X, y = load_dataset("wine")
    np.testing.assert_array_equal(X, load_wine().data)
    assert y.value_counts().to_dict() == {1: 59, 2: 71, 3: 48}
    X, y = load_dataset("hepatitis")
    assert X["steroid"].cat.categories.tolist() == [1, 2]
    assert X["steroid"].cat.categories.dtype == "int64"
    assert X.isna().sum().sum() == 167


def test_the_checksum_sees_any_change():
    X, y = load_dataset("hepatitis")
    changed = [
        (X, y),
        (X.assign(age=np.nextafter(X["age"], 1000)), y),
        (X.assign(protime=X["protime"].fillna(0)), y),
        (X.assign(sex=X["sex"].cat.rename_categories([0, 1])), y),
        (X.assign(sex=X["sex"].astype(float)), y),
        (X.rename(columns={"age": "Age"}), y),
        (X[::-1], y),
        (X, 3 - y),
    ]
    assert len({prepared.checksum(*table) for table in changed}) == len(changed)


@pytest.mark.parametrize(
    ("typed", "near"),
    [
        ("wbdc", "wdbc"),
        ("heart", "heart_cleveland, heart_statlog"),
        ("Pima", "pima"),
        ("?", "wine"),
    ],
)
def test_a_wrong_name_lists_the_near_ones(typed, near):
    with pytest.raises(ValueError, match=near):
        load_dataset(typed)


def test_a_missing_dataset_names_the_remedy():
    with pytest.raises(DatasetUnavailableError, match=r"'seeds'.*fsrepro data --out"):
        load_dataset("seeds")


@pytest.mark.parametrize("content", [b"", b"\x00\xff\xfe", b"a,b\n1,2\n", None])
def test_a_wrong_copy_in_the_folder_is_refused(content, monkeypatch, tmp_path):
    header = ",".join([*dataset_info("seeds").columns, "target"]).encode()
    (tmp_path / "seeds.csv").write_bytes(
        header + b"\n1,2,3,4,5,6,7,1\n" if content is None else content
    )
    monkeypatch.setenv("FSREPRO_DATA", str(tmp_path))
    with pytest.raises(ValueError, match=r"seeds\.csv.*Delete or replace"):
        load_dataset("seeds")


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("arrhythmia", "arrhythmia/arrhythmia.data"),
        ("breast_tissue", "00192/BreastTissue.xls"),
        ("credit_approval", "credit-screening/crx.data"),
        ("ilpd", "00225/Indian Liver Patient Dataset (ILPD).csv"),
    ],
)
def test_download_of_the_owners_file_is_cached(name, address, owner):
    publish(owner, address, original(Path(address).name))
    assert_as_catalogued(name, *load_dataset(name))
    shutil.rmtree(owner)
    assert_as_catalogued(name, *load_dataset(name))


@pytest.mark.parametrize(
    ("name", "address", "sep"),
    [
        ("heart_cleveland", "heart-disease/processed.cleveland.data", ","),
        ("heart_statlog", "statlog/heart/heart.dat", " "),
        ("page_blocks", "page-blocks/page-blocks.data.Z", "   "),
        ("qsar_biodegradation", "00254/biodeg.csv", ";"),
        ("seeds", "00236/seeds_dataset.txt", "\t\t"),
        ("soybean_small", "soybean/soybean-small.data", ","),
        ("waveform", "waveform/waveform.data.Z", ","),
    ],
)
def test_download_in_the_owners_layout(name, address, sep, owner):
    content = as_uci_text(pd.read_csv(folder_copy(name), dtype=str), sep)
    publish(owner, address, ncompress.compress(content) if address.endswith(".Z") else content)
    assert_as_catalogued(name, *load_dataset(name))


def test_download_in_two_parts(owner):
    held_out = pd.read_csv(folder_copy("horse_colic"), dtype=str)[300:]
    held_out.insert(2, "hospital_number", "1")
    publish(owner, "horse-colic/horse-colic.data", original("horse-colic.data"))
    unused = dict.fromkeys("abcd", "0")
    publish(owner, "horse-colic/horse-colic.test", as_uci_text(held_out.assign(**unused), " "))
    assert_as_catalogued("horse_colic", *load_dataset("horse_colic"))


def test_download_of_a_zipped_workbook(owner):
    book = "LSVT_voice_rehabilitation.xlsx"
    (owner / "00282").mkdir()
    with zipfile.ZipFile(owner / "00282/LSVT_voice_rehabilitation.zip", "w") as archive:
        archive.writestr(book, original(book))
        archive.writestr("LSVT_feature_names.txt", "")
    assert_as_catalogued("lsvt", *load_dataset("lsvt"))


def test_the_faces_download_silently(owner, capfd):
    info = dataset_info("olivetti_faces")
    pixels = prepared.read_file(folder_copy(info.name), info)[info.columns].to_numpy()
    # As scikit-learn reads the owner's file: an image per column, itself column by column.
    stored = pixels.reshape(400, 64, 64).transpose(0, 2, 1).reshape(400, -1).T
    savemat(owner / "faces.mat", {"faces": stored})
    X, y = downloads.download(info)
    assert (y.sum(), X.to_numpy().max()) == (119, 242)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("n_faults", [2, 3, 6])
def test_a_busy_server_is_asked_again_and_then_at_its_other_address(n_faults, owner):
    content = as_uci_text(pd.read_csv(folder_copy("seeds"), dtype=str), " ")
    for fault in range(n_faults):
        publish(owner, f"faults/{fault}", b"")
    if n_faults == 2:
        publish(owner, "00236/seeds_dataset.txt", content)
    else:
        (owner / "static/public/236").mkdir(parents=True)
        with zipfile.ZipFile(owner / "static/public/236/seeds.zip", "w") as archive:
            archive.writestr("seeds_dataset.txt", content)
    if n_faults < 6:
        assert_as_catalogued("seeds", *load_dataset("seeds"))
    else:
        both = r"/00236/seeds_dataset.txt answered 502.*/236/seeds.zip answered 502"
        with pytest.raises(DatasetUnavailableError, match=both):
            load_dataset("seeds")


def test_a_silent_server_is_given_up(owner, monkeypatch):
    monkeypatch.setattr(downloads, "_TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(downloads, "FACES", f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with pytest.raises(DatasetUnavailableError, match="did not answer"):
            load_dataset("olivetti_faces")


@pytest.mark.parametrize("content", [None, b"<html>Please log in</html>", b"1 2 3 4 5 6 7 1\n"])
def test_a_failed_download_is_not_cached(content, owner, tmp_path):
    if content:
        publish(owner, "00236/seeds_dataset.txt", content)
    with pytest.raises(DatasetUnavailableError, match=r"'seeds'.*the download"):
        load_dataset("seeds")
    assert not (tmp_path / "cache").exists()


def test_the_data_command_writes_what_it_can_and_names_the_rest(monkeypatch, tmp_path):
    for name in ("seeds", "horse_colic"):
        shutil.copy(folder_copy(name), tmp_path)
    monkeypatch.setenv("FSREPRO_DATA", str(tmp_path))
    result = CliRunner().invoke(data, ["--out", tmp_path / "out"])
    assert result.exit_code == 1
    assert "arrhythmia, breast_tissue" in result.output
    monkeypatch.setenv("FSREPRO_DATA", str(tmp_path / "out"))
    assert_as_catalogued("horse_colic", *load_dataset("horse_colic"))


@pytest.mark.parametrize("name", dataset_names())
def test_the_docs_credit_each_dataset(name):
    info = dataset_info(name)
    page = (resource_dir("data").parent / "docs/datasets.md").read_text(encoding="utf-8")
    assert f"| `{name}` | {info.title} | {info.rows} | {len(info.columns)} " in page
    assert info.credit in page
