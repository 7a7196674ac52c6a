"""The papers' datasets: bundled, read from a folder, or downloaded from their owners."""

from fsrepro.datasets.catalog import DatasetInfo, dataset_info, dataset_names
from fsrepro.datasets.loading import DatasetUnavailableError, export_datasets, load_dataset
