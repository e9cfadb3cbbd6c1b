from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from machiyomi.game.mjlog_writer import write_mjlog
from machiyomi.pipeline.extract import extract
from support.games import simulated_games

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.mark.parametrize("name", ["tables", "suji", "reading-a-hand"])
def test_a_notebook_runs_and_draws_its_chart(name, tmp_path, monkeypatch):
    for number, game in enumerate(simulated_games(3)):
        (tmp_path / f"{number}.xml").write_text(write_mjlog(game))
    extract(sorted(tmp_path.iterdir()), tmp_path / "tables", jobs=1)
    monkeypatch.setenv("MACHIYOMI_TABLES", str(tmp_path / "tables"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", {}) for output in outputs)
