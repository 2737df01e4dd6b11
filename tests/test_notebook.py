"""The tutorial runs from top to bottom in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_tutorial_stores_no_outputs():
    notebook = nbformat.read(TUTORIAL, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(notebook))


def test_the_tutorial_runs_and_its_animations_play_inline(tmp_path):
    notebook = nbformat.read(TUTORIAL, as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    # A failure to show a result is not raised in its cell: it only leaves an error among the outputs.
    assert not [output for output in outputs if output.output_type == "error" or "Warning" in output.get("text", "")]
    *shown, _ = (output.data.get("text/html") for output in outputs if output.output_type == "execute_result")
    assert len(shown) == len(code_cells(notebook)) - 1
    assert "1.23636" in shown[0]
    assert all(shown)
    assert sum("<iframe" in html and "<img" in html for html in shown) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["homes.html"]
