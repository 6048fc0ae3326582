import numpy as np
import pandas as pd
import pytest

from analysis import write_table
from capture import InputError


def test_rows_keep_their_kinds_and_leave_blanks_empty(tmp_path):
    rows = [
        {"count": 12345678, "name": " =1+1", "ok": True},
        {"share": np.float32(1 / 3), "name": 'é, "b"', "ok": None},
        {"count": np.int64(-3), "share": np.inf, "ok": np.False_},
    ]
    write_table(rows, tmp_path / "t.csv")
    expected = 'count,name,ok,share\r\n12345678,\' =1+1,true,\r\n,"é, ""b""",,0.333333\r\n-3,,false,\r\n'
    assert (tmp_path / "t.csv").read_bytes() == expected.encode()


def test_a_frame_is_written_without_its_index_and_replaces_only_by_force(tmp_path):
    frame = pd.DataFrame({"n": pd.array([1, None]), "x": [np.nan, 0.5], "s": ["-a", None]}, index=[7, 8])
    write_table([{"old": 1}], tmp_path / "t.csv")
    with pytest.raises(InputError, match="force"):
        write_table(frame, tmp_path / "t.csv")
    write_table(frame, tmp_path / "t.csv", force=True)
    assert (tmp_path / "t.csv").read_bytes() == b"n,x,s\r\n1,,'-a\r\n,0.5,\r\n"


@pytest.mark.parametrize(("table", "cause"), [({"a": [1]}, "not dict"), ([{"a": {1}}], "not set")])
def test_other_things_are_refused(tmp_path, table, cause):
    with pytest.raises(InputError, match=cause):
        write_table(table, tmp_path / "t.csv")
