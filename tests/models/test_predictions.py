import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from machiyomi.common.errors import MachiyomiError
from machiyomi.models.evaluation.predictions import SCHEMA, prediction_folder


@pytest.mark.parametrize(
    "save_again",
    [
        lambda path: pd.read_parquet(path).to_parquet(path, compression="zstd"),
        lambda path: pq.write_table(pq.read_table(path), path),
    ],
)
def test_a_file_of_the_first_release_is_the_users_once_they_have_saved_it(save_again, tmp_path):
    row = {name: ["discard" if name == "task" else 0] for name in SCHEMA.names}
    pq.write_table(pa.table(row, SCHEMA), tmp_path / "discard.parquet", compression="zstd")
    prediction_folder(tmp_path)
    save_again(tmp_path / "discard.parquet")
    with pytest.raises(MachiyomiError, match=r"discard\.parquet was not written by this command"):
        prediction_folder(tmp_path)
