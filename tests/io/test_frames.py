"""A data frame is read as its file is. pandas writes and reads the files."""

import io
import warnings
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from olkcore import PAClassifier, load, read_table
from olkcore.io.tables import TableError, options

RELEASED = Path(__file__).parents[1] / "cli" / "released"
N = 12
Y = ["no", "yes"] * (N // 2)
DAYS = pd.Series(pd.date_range("2024-03-25", periods=N))
TIMES = DAYS + pd.to_timedelta(np.arange(N) * 1234567, "ms")
TOWNS = pd.Series(["Ayr", " Köln", 'St "Ives", Cambs', "two\nlines"] * 3, dtype=object)
CODES = pd.Series([1, 2, 10] * 4)
FLOATS = pd.Series(np.random.default_rng(0).normal(size=N) * 10.0 ** np.arange(-20, 28, 4))
TRUTHS = pd.Series([True, False, False] * 4)
COLUMNS = {
    "object": TOWNS,
    "string": TOWNS.astype("string"),
    "category": TOWNS.astype("category"),
    "category of codes": CODES.astype("category"),
    "bool": TRUTHS,
    "boolean": TRUTHS.astype("boolean"),
    "int": CODES,
    "Int64": CODES.astype("Int64"),
    "object of ints": CODES.astype(object),
    "float": FLOATS,
    "three decimals": CODES + 0.234,
    "float32": FLOATS.astype("float32"),
    "Float32": FLOATS.astype("Float32"),
    "Float64": FLOATS.astype("Float64"),
    "sparse": CODES.astype("Sparse[float]"),
    "Decimal": CODES.map(Decimal) / 4,
    "amounts": CODES.map("${}.50".format),
    "dates": DAYS,
    "times": TIMES,
    "time zone": TIMES.dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin"),
    "date objects": DAYS.dt.date,
    "category of dates": DAYS.astype("category"),
    "periods": DAYS.dt.to_period("M"),
    "durations": DAYS - DAYS[0],
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def assert_same(table, expected):
    assert_array_equal(table.X, expected.X)
    assert_array_equal(table.y, expected.y, strict=True)
    assert table.feature_names == expected.feature_names
    assert table.encoding == expected.encoding


def from_csv(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("has_gap", [False, True])
@pytest.mark.parametrize("prepare", options.PREPARATIONS)
@pytest.mark.parametrize("text", [(), "x"])
def test_a_frame_is_read_as_the_file_that_it_writes(kind, has_gap, prepare, text, read):
    column = COLUMNS[kind].mask(np.arange(N) == 5) if has_gap else COLUMNS[kind]
    frame = pd.DataFrame({"x": column, "y": Y, "size": np.arange(N) % 5})
    before = frame.copy()
    written = frame.to_csv(index=False)
    expected = read(written, "y", prepare=prepare, text=text)
    assert_same(read_table(frame, "y", prepare=prepare, text=text), expected)
    assert_same(read_table(frame, like=expected.encoding), expected)
    assert_same(read_table(from_csv(written), "y", prepare=prepare, text=text), expected)
    is_text = text or expected.encoding["columns"][0]["kind"] == "text"
    if not is_text or prepare != "hashed":
        alone = read_table(frame.drop(columns="y")[:1], like=expected.encoding)
        assert_array_equal(alone.X, expected.X[:1])
        assert alone.y is None
    pd.testing.assert_frame_equal(frame, before)


def test_arrow_columns(read):
    pytest.importorskip("pyarrow")
    kinds = ["object", "bool", "int", "float", "times", "time zone"]
    frame = pd.DataFrame({kind: COLUMNS[kind].mask(np.arange(N) == 5) for kind in kinds})
    frame = frame.assign(y=Y).convert_dtypes(dtype_backend="pyarrow")
    assert_same(read_table(frame), read(frame.to_csv(index=False)))


def test_floats_keep_every_bit():
    assert_array_equal(read_table(pd.DataFrame({"x": FLOATS, "y": Y})).X[:, 0], FLOATS)


def test_every_kind_of_gap_is_an_empty_cell():
    gaps = [None, np.nan, pd.NA, pd.NaT]
    frame = pd.DataFrame({"n": [1.5, *gaps], "t": ["a", *gaps], "y": list("uvuvu")}, dtype=object)
    table = read_table(frame, prepare="filled")
    assert table.feature_names == ["n", "n is missing", "t=", "t=a"]
    assert table.X.tolist() == [[1.5, 0, 0, 1]] + [[0, 1, 1, 0]] * 4


@pytest.mark.parametrize("prepare", ["raw", "hashed"])
def test_whole_numbers_that_a_gap_made_floats(prepare, read):
    text = "n,code,y\n1,7,0\n,12,1\n3,,1\n4,7,\n"
    how = {"prepare": prepare, "text": "code", "skip_unlabelled": True}
    frame = from_csv(text)
    assert frame.dtypes.tolist() == [float] * 3
    expected = read(text, **how)
    assert_same(read_table(frame, **how), expected)
    assert_array_equal(read_table(frame[:2], like=expected.encoding).X, expected.X[:2])
    assert_array_equal(read(frame[:3].to_csv(), like=expected.encoding).X, expected.X)


def test_an_index_is_a_column_only_if_it_has_a_name(read):
    frame = pd.DataFrame({"town": TOWNS, "size": FLOATS, "y": Y})
    expected = read_table(frame)
    assert_same(read_table(frame.set_axis([7] * N)), expected)
    assert_same(read_table(frame.set_index("town")), expected)
    assert_same(read_table(frame.set_index(["town", "size"])), expected)
    assert_same(read_table(frame.set_index("town", drop=False)), expected)
    assert_same(read_table(from_csv(frame.to_csv())), read(frame.to_csv()))
    assert read_table(frame[::-1]).lines.tolist() == list(range(N))


def test_names_that_are_no_text(read):
    frame = pd.DataFrame({0: Y, 1: FLOATS, 2: TOWNS})
    named = read_table(frame, 0)
    assert_same(named, read(frame.to_csv(index=False), 0, header=True))
    assert_array_equal(read_table(frame[[2, 1]], like=named.encoding).X, named.X)
    bare = read(frame.to_csv(index=False, header=False), 1)
    assert_same(read_table(frame, 1, header=False), bare)
    with warnings.catch_warnings(action="error"):
        assert_same(read_table(frame, 0, like=bare.encoding), bare)


def test_a_float_is_itself_whatever_the_first_file_s_decimal_mark(read):
    first = read("a;b;y\n1,5;2,5;u\n2,25;3;v\n")
    frame = pd.DataFrame({"a": [1.234], "b": ["1.234"]})
    assert read_table(frame, like=first.encoding).X.tolist() == [[1.234, 1234]]


def test_categories_are_found_by_their_value(read):
    text = "code,day,y\n01,2024-01-01T09:00,u\n2.50,2024-01-02T00:00,v\n"
    first = read(text, text=["code", "day"])
    assert_same(read_table(from_csv(text, parse_dates=["day"]), like=first.encoding), first)


@pytest.mark.parametrize(
    ("text", "prepare", "message"),
    [
        ("x,y\nAyr,u\nNA,v\n", "raw", "'x' has gaps, the first in row 1.*'NA'"),
        ("x,y\nAyr,u\nNA,v\n", "hashed", "'x' has gaps, the first in row 1.*'NA'"),
        ("x,y\n12345678901234567,u\n,v\n", "raw", "'x' has codes too long"),
        ("x,y\n01,u\n02,v\n", "hashed", "'x' is hashed as it is spelt.*dtype=str"),
    ],
)
def test_what_pandas_lost_is_told(text, prepare, message, read):
    first = read(text, text="x", prepare=prepare)
    with pytest.warns(UserWarning, match=message):
        read_table(from_csv(text), like=first.encoding)
    with warnings.catch_warnings(action="error"):
        whole = from_csv(text, dtype=str, keep_default_na=False)
        assert_same(read_table(whole, like=first.encoding), first)


def test_a_gap_is_told_from_the_first_file_s_own_sign_for_one(read):
    text = "x,y\nAyr,u\n?,v\n"
    with pytest.warns(UserWarning, match=r"'x' has gaps.* '\?' is another category"):
        read_table(from_csv(text, na_values="?"), like=read(text).encoding)


def test_a_file_s_na_is_told_from_the_gaps_of_its_frame(read):
    text = "x,y\nAyr,u\nNA,v\nEly,u\n"
    with pytest.warns(UserWarning, match="'NA' on line 3, but the model knows only empty gaps"):
        read(text, like=read_table(from_csv(text)).encoding)


def test_what_cannot_be_matched_is_refused(read):
    text = "x,y\n01,u\n1,v\n"
    with pytest.raises(TableError, match=r"row 0: Column 'x' has 1, .* any of '01', '1'"):
        read_table(from_csv(text), like=read(text, text="x").encoding)
    text = "x,y\n31/01/2024,u\n01/02/2024,v\n"
    frame = from_csv(text, parse_dates=["x"], dayfirst=True)
    with pytest.raises(TableError, match="'x' holds dates, but the model has '01/02/2024'"):
        read_table(frame, like=read(text).encoding)
    with pytest.warns(UserWarning, match="does not know in 2 rows, such as '31/01/2024'"):
        read(text, like=read_table(frame).encoding)


@pytest.mark.parametrize(
    ("frame", "how", "message"),
    [
        ({"a": [np.inf, 1], "y": [0, 1]}, {}, "the data frame, row 0: Column 'a' has 'inf'"),
        ({"a": [1, 2], "y": [0, None]}, {}, "row 1: The row has no label in column 'y'"),
        ({"a": {"p": 1, "q": "1o"}, "y": 0}, {}, r"row 1 \(index 'q'\): Column 'a' .*'1o'"),
        ({"a": ["5%", "$3"], "y": 0}, {}, "row 1: .* and '5%' on row 0"),
        ({"a": [1], "y": 0}, {"target": "z"}, "the data frame: There is no column 'z'"),
        ({"a": [1], "y": 0}, {"separator": ";"}, "`separator` has no meaning"),
        ({("a", "b"): [1], ("y", ""): 0}, {}, "several levels"),
        ({1: [1], "1": [2], "y": 0}, {}, "duplicate name '1'"),
        ({"a": [], "y": []}, {}, "no rows"),
        ({}, {}, "no columns"),
    ],
)
def test_a_fault_is_named_with_its_row(frame, how, message):
    with pytest.raises(TableError, match=message):
        read_table(pd.DataFrame(frame), **how)


def test_a_row_of_gaps_is_kept_when_there_are_no_labels(monkeypatch):
    monkeypatch.setattr(options, "BATCH_CELLS", 2)
    first = read_table(pd.DataFrame({"a": [1, 2], "y": [0, 1]}))
    later = read_table(pd.DataFrame({"a": [np.nan, 3, np.nan]}), like=first.encoding)
    assert_array_equal(later.X, [[np.nan], [3], [np.nan]])


@pytest.mark.parametrize("name", ["pa", "auto"])
def test_a_released_model_reads_a_frame_as_its_file(name):
    like = load(RELEASED / f"{name}.olk").encoding_
    path = RELEASED / "later.csv"
    frame = pd.read_csv(path, keep_default_na=False, parse_dates=["joined"])
    assert_same(read_table(frame, like=like), read_table(path, like=like))


@pytest.mark.parametrize("kind", ["object", "dates", "time zone", "durations"])
def test_an_estimator_points_to_read_table(kind):
    with pytest.raises(ValueError, match=r"row 0, column 'x'.*read_table"):
        PAClassifier().fit(pd.DataFrame({"x": COLUMNS[kind], "number": 1.5}), Y)


def dated(cells):
    return "x,y\n" + "".join(f"{cell},{row % 2}\n" for row, cell in enumerate(cells))


def test_dates_are_categories_with_a_warning(read):
    frame = pd.DataFrame({"x": DAYS, "y": Y})
    with pytest.warns(UserWarning, match="'x' is read as categories, but seems to hold dates"):
        assert_array_equal(read_table(frame).X, np.eye(N))
    with pytest.warns(UserWarning, match="'x' is read as categories, but seems to hold dates"):
        assert_array_equal(read(frame.to_csv(index=False)).X, np.eye(N))


@pytest.mark.parametrize(
    "time", ["", "T00:00", " 06:30:00.000000001", "T06:00:00Z", " 06:00 UTC", " 06:00:00 -0130"]
)
def test_parsed_dates_find_their_iso_categories_and_no_others(time, read):
    first = read(dated([f"2024-01-01{time}", f"2024-01-02{time}", ""]), text="x")
    cells = [f"2024-01-02{time}", f"2024-01-03{time}", ""]
    frame = pd.DataFrame({"x": pd.to_datetime(cells)})
    with warnings.catch_warnings(action="error"):
        X, _ = read_table(frame, like=first.encoding)
    assert X.tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("cell", ["31/01/2024", "20240131", "2024-01-31T00:00Z", "31 Jan 2024"])
def test_parsed_dates_that_no_category_can_match_are_refused(cell, read):
    first = read(dated([cell, "", ""]), text="x")
    frame = pd.DataFrame({"x": pd.to_datetime(["2024-01-31", None, None])})
    with pytest.raises(TableError, match=f"'x' holds dates, but the model has '{cell}'.*dtype=str"):
        read_table(frame, like=first.encoding)


@pytest.mark.parametrize("parsed", ["2024-01-31", None])
def test_one_date_spelt_otherwise_is_told(parsed, read):
    first = read(dated(["2024-01-01", "2024-01-02", "31/01/2024"]), text="x")
    frame = pd.DataFrame({"x": pd.to_datetime(["2024-01-01", "2024-01-02", parsed])})
    with pytest.warns(UserWarning, match="'x' holds dates, but the model has '31/01/2024'"):
        read_table(frame, like=first.encoding)
    with warnings.catch_warnings(action="error"):
        assert_array_equal(read_table(frame[:2], like=first.encoding).X, first.X[:2])


def test_parsed_dates_are_hashed_with_a_warning(read):
    frame = pd.DataFrame({"x": DAYS, "y": Y})
    with pytest.warns(UserWarning, match="'x' is hashed as it is spelt"):
        first = read_table(frame, text="x", prepare="hashed")
    with pytest.warns(UserWarning, match="'x' is hashed as it is spelt"):
        read_table(frame, like=first.encoding)
