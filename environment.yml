# conda env create -f environment.yml && conda activate fsrepro && jupyter lab
name: fsrepro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jupyterlab
  - click>=8.1
  - filelock>=3.16
  - ipykernel>=6.29
  - jinja2>=3.1.2
  - joblib>=1.4
  - matplotlib-base>=3.10
  - narwhals>=2.0
  - nbconvert>=7.16
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.3
  - platformdirs>=4
  - pyarrow>=17
  - pytest
  - pytest-xdist
  - requests>=2.31
  - scikit-learn>=1.8
  - scipy>=1.14
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      # The package itself, and what conda has not supplied above, such as papermill and nbval.
      - --editable .[test]
