import base64
import pickle

import numpy as np
import pyarrow.parquet
import pytest

import seqmill


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32"])
def test_rows_and_parquet_hold_the_values(tmp_path, dtype):
    arrays = [np.arange(length).astype(dtype) for length in [3, 0, 100]]
    payloads = [base64.b64encode(array).decode() for array in arrays]
    path = tmp_path / "map.txt"
    path.write_text("".join(f"k{row}\t{row}\t{text}\t{text}\n" for row, text in enumerate(payloads)))
    table = seqmill.Base64Table(
        path, ["raw", f"4:{dtype}"], label=2, classes=3, names=["key", "y", "raw", "x"]
    )
    expected = [
        {"key": f"k{row}", "y": row, "raw": x.tobytes(), "x": x.tolist()} for row, x in enumerate(arrays)
    ]
    rows = list(pickle.loads(pickle.dumps(table)))
    assert all(row["x"].dtype == dtype for row in rows)
    assert [row | {"x": row["x"].tolist()} for row in rows] == expected
    assert table.write(tmp_path / "out.parquet") == 3
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == expected


def test_bad_records_are_errors_or_warnings(tmp_path):
    path, output = tmp_path / "map.txt", tmp_path / "out.jsonl"
    path.write_text("a:QUJD\nb:QU!D\n")
    with pytest.raises(ValueError, match=r"line 2: .* offset 2"):
        seqmill.Base64Table(path, 2, delimiter=":").write(output)
    assert not output.exists()
    table = seqmill.Base64Table(path, 2, delimiter=":", max_errors=1)
    with pytest.warns(UserWarning, match="line 2"):
        assert list(table) == [{"column_1": "a", "column_2": b"ABC"}]
    with pytest.warns(UserWarning, match="line 2"):
        assert table.write(output) == 1


def test_utilities():
    assert seqmill.decode_base64("QR==") == seqmill.decode_base64(b"QQ==") == b"A"
    with pytest.raises(ValueError, match="multiple of 4"):
        seqmill.decode_base64("QQ")
    assert seqmill.split_fields(b"a\xffb,,", b",\xff") == [b"a", b"b", b"", b""]
    assert seqmill.read_until(b"ab,c", b",") == (b"ab", 3)
    cleaner = seqmill.Cleaner(2)
    assert cleaner.clean([[1, None, 3], ["a", "b", None]]) == [[1], ["a"]]
    with pytest.raises(ValueError, match="3, and the limit is 2"):
        pickle.loads(pickle.dumps(cleaner)).clean([[None]])
