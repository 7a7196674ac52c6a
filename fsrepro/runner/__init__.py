"""Find, check and run the notebooks through papermill."""
