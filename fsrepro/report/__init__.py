"""The steps behind `fsrepro select` and notebooks/your_data.ipynb."""

FILES = PAGE, NOTEBOOK, COLUMNS, SELECTION = (
    "report.html",
    "report.ipynb",
    "columns.csv",
    "selection.json",
)
MARK = '<meta name="generator" content="fsrepro select">'
