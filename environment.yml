# conda env create -f environment.yml && conda activate fsrepro && jupyter lab
name: fsrepro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - jupyterlab
  - pip
  - pip:
      # The releases that the stored notebooks were made with, and the package itself.
      - --requirement requirements.txt
      - --editable .
