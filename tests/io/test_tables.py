"""A table as people save it reads as the clean one does, or is refused with the cause."""

import bz2
import gzip
import lzma
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from olkcore import PAClassifier
from olkcore.io.tables import options

CLEAN = "size,town,age,y\n1.5,Ayr,30,no\n2.25,Köln,,yes\n-3.5,Ayr,41,NA\n4.75,Ely,52,yes\n"
ROWS = [[1.5, 1, 0, 0, 30], [2.25, 0, 0, 1, np.nan], [-3.5, 1, 0, 0, 41], [4.75, 0, 1, 0, 52]]
SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "Customers in 2024\n\n" + CLEAN,
    "padded title": "Customers,,,\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "no header": CLEAN.partition("\n")[2],
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "no final newline": CLEAN.strip(),
    "question mark": CLEAN.replace(",,", ",?,"),
    "repeated header": CLEAN.replace("-3.5", "size,town,age,y\n-3.5"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}
pytestmark = pytest.mark.filterwarnings("ignore:.*The label 'NA'")


@pytest.mark.parametrize("how", SAVED_AS)
@pytest.mark.parametrize("batch", [1, 4096])
def test_every_way_of_saving_gives_the_same_rows(how, batch, monkeypatch, read):
    monkeypatch.setattr(options, "BATCH_ROWS", batch)
    X, y = read(SAVED_AS[how])
    assert_array_equal(X, ROWS)
    assert y.tolist() == ["no", "yes", "NA", "yes"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b,y\n", "no rows"),
        (CLEAN + "1,Ayr,no\n", "line 6: .* 3 fields"),
        (CLEAN + "1,Ayr,2,no,3\n", "line 6: .* 5 fields"),
        (CLEAN + "1,Ayr,2,\n", "line 6: .*no label"),
        (CLEAN + '1,"Ayr,2,no\n', "line 6: .*never closed"),
        (CLEAN + "1o,Ayr,2,no\n", "line 6: Column 'size' .*'1o'"),
        (CLEAN + "inf,Ayr,2,no\n", "line 6: .*finite"),
        (CLEAN + "1,A\0,2,no\n", "line 6: .*NUL"),
        ("a,a,y\n1,2,u\n3,4,v\n", "duplicate name 'a'"),
        ("a;y\n1,5;u\n2.5;v\n", "line 3: .*different decimal marks"),
        ("a;y\n1.234;u\n25;v\n", "line 2: .*Say which with `decimal`"),
        ("a,y\n5%,u\n$3,v\n", "different units"),
        ('"a;b;y"\n"1;2;u"\n"3;4;v"\n', "whole row is one field"),
        ('{"a": 1}', "JSON"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged or cut short"),
        ("1 1:1\n-1 2:x\n", "line 2: Feature 2 is 'x'"),
        ("1 1:1\n-1 2:nan\n", "line 2: Feature 2 is 'nan'"),
        ("1 1:1\n# note\n-1 3:1 2:1\n", "line 3: .*must increase"),
        ("1 4294967296:1\n", "line 1: .*above the limit"),
    ],
)
def test_a_fault_is_named_with_its_line(content, message, read):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "a,y\n" + "1" * 2_000_001 + ",u\n", "line 2: .*2,000,000 characters"),
        (lambda: ("1," * 10_001 + "u\n") * 2, "limit is 10,000"),
        (lambda: "a,y\n" + "".join(f"{i},c{i}\n" for i in range(201)), "200 classes"),
        (lambda: "a,y\n" + "".join(f"k{i // 2},u\n" for i in range(100_002)), "50,000 categ"),
    ],
    ids=["line", "columns", "classes", "categories"],
)
def test_the_limits(make, message, read):
    with pytest.raises(ValueError, match=message):
        read(make())


def test_a_column_s_kind_does_not_depend_on_the_batch(monkeypatch, read):
    monkeypatch.setattr(options, "BATCH_ROWS", 2)
    with pytest.warns(UserWarning, match="mixes numbers"):
        table = read("code,y\n01,u\n1,v\nA,u\nB,v\nC,u\n")
    assert table.feature_names == ["code=01", "code=1", "code=A", "code=B", "code=C"]


def test_later_files_are_matched_by_name_and_may_have_new_categories(read):
    first = read(CLEAN, "y")
    X, y = read("id,AGE,town,size\n7,9,Rye,1\n8,,Ely,2\n", like=first.encoding)
    assert_array_equal(X, [[1, 0, 0, 0, 9], [2, 0, 1, 0, np.nan]])
    assert y is None
    with pytest.raises(ValueError, match="needs the column 'age'"):
        read("town,size\nEly,2\n", like=first.encoding)


def test_scaling_fills_and_flags_the_gaps(read):
    X, _ = read(CLEAN, prepare="scaled", drop="town")
    ages = np.array([30, 41, 52])
    assert_allclose(X[[0, 2, 3], 1], (ages - ages.mean()) / ages.std())
    assert X[1, 1:].tolist() == [0, 1]


def test_a_hashed_encoding_holds_nothing_of_the_rows(read):
    other = "size,town,age,y\n9,Rye,1,no\n8,Rye,2,yes\n7,Rye,3,NA\n"
    assert read(CLEAN, prepare="hashed").encoding == read(other, prepare="hashed").encoding


def test_amounts_and_declared_gaps(read):
    X, _ = read('a,b,y\n"$1,200.50",12%,u\n($3.25),-999,v\n', missing="-999")
    assert_array_equal(X, [[1200.5, 0.12], [-3.25, np.nan]])


def test_the_three_row_stream_from_a_libsvm_file(read):
    X, y = read("+1 1:1\n-1 2:2 # a comment\n\n+1 1:1 2:1\n")
    assert_allclose(PAClassifier(fit_intercept=False).fit(X, y).coef_, [[1.25, -0.25]])


def test_the_index_base_is_one_for_the_whole_file(monkeypatch, read):
    monkeypatch.setattr(options, "BATCH_ROWS", 1)
    lines = "1 0:1 2:3\n-1 2:3\n"
    assert read(lines).X.toarray().tolist() == [[1, 0, 3], [0, 0, 3]]
    with pytest.raises(ValueError, match="line 1: There is a feature 0"):
        read(lines, index_base=1)
    later = read("1 2:3\n", like=read(lines).encoding)
    assert later.X.toarray().tolist() == [[0, 0, 3]]
