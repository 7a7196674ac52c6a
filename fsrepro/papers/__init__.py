"""Per paper: how its datasets are prepared, its protocol, and its printed values."""

PAPERS = {"sfsdfc": "SFSDFC", "fscsh": "FS-CSH", "frmrrp": "fRMRRP"}  # By folder.
