"""Run the report's notebook in this process, which saves a kernel's start and a second import.

Its cells show results only through `print` and `display`.
"""

import io
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from tqdm import tqdm


def run_notebook(path: Path, parameters: dict[str, Any]) -> tuple[bytes, dict[str, Any]]:
    """Inject the parameters as papermill does. Return the executed notebook, and its names."""
    notebook = json.loads(path.read_bytes())
    cells = notebook["cells"]
    place = next(
        n for n, cell in enumerate(cells) if "parameters" in cell["metadata"].get("tags", ())
    )
    source = ["# Parameters\n", *(f"{name} = {value!r}\n" for name, value in parameters.items())]
    tags = {"tags": ["injected-parameters"]}
    cells.insert(place + 1, cells[place] | {"id": "injected", "metadata": tags, "source": source})

    names: dict[str, Any] = {}
    n_steps = sum(cell["source"][0].startswith("## ") for cell in cells)
    layout = "{desc:24}{bar:20} {n}/{total} [{elapsed}]"
    with tqdm(
        total=n_steps, bar_format=layout, ncols=60, nrows=9, leave=False, disable=None
    ) as bar:
        count = step = 0
        for cell in cells:
            if cell["cell_type"] == "code":
                count += 1
                cell.update(execution_count=count, outputs=_run("".join(cell["source"]), names))
            elif cell["source"][0].startswith("## "):
                heading, step = cell["source"][0][3:].strip(), step + 1
                if bar.disable:
                    print(f"[{step}/{n_steps}] {heading}", file=sys.stderr)
                else:
                    bar.n = step - 1
                    bar.set_description_str(heading)
    return (json.dumps(notebook, indent=1) + "\n").encode(), names


def _run(source: str, names: dict[str, Any]) -> list[dict[str, Any]]:
    outputs: list[dict[str, Any]] = []
    printed = io.StringIO()

    def flush() -> None:
        if text := printed.getvalue():
            outputs.append({"output_type": "stream", "name": "stdout", "text": text})
        printed.seek(0)
        printed.truncate()

    def display(view: Any) -> None:
        flush()
        data = {"text/plain": repr(view), "text/html": view._repr_html_()}
        outputs.append({"output_type": "display_data", "data": data, "metadata": {}})

    names["display"] = display
    with redirect_stdout(printed):
        exec(source, names)
    flush()
    return outputs
