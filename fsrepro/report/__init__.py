"""The steps behind `fsrepro select` and notebooks/your_data.ipynb."""
