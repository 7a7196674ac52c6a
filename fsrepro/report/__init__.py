"""The steps behind `fsrepro select` and notebooks/your_data.ipynb."""

PAGE, NOTEBOOK, COLUMNS = "report.html", "report.ipynb", "columns.csv"
MARK = '<meta name="generator" content="fsrepro select">'
