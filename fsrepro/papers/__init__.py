"""Per paper: how its datasets are prepared, its protocol, and its printed values."""
