import shutil
import subprocess
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tools.contents import ROOT


def test_nbval_finds_a_cell_that_a_later_one_spoils(tmp_path):
    printed = [new_output("stream", name="stdout", text="1\n")]
    cells = [
        new_code_cell("x = 1", execution_count=1),
        new_code_cell("print(x)", execution_count=2, outputs=printed),
        new_code_cell("x = 2", execution_count=3),
    ]
    (tmp_path / "chapters").mkdir()
    nbformat.write(new_notebook(cells=cells), tmp_path / "chapters" / "page.ipynb")
    shutil.copy(ROOT / "book" / "conftest.py", tmp_path)
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 5 passed" in report.stdout
    assert "page.ipynb::Cell 1 again" in report.stdout
