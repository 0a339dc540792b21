"""What other programs write reads like the clean file, or is refused by name."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import dump_svmlight_file

from olkcore.io.tables import TableError

X = np.array([[1.5, 30], [2.25, 35], [-3.5, 41], [4.75, 52]])
Y = [0, 1, 0, 1]
FRAME = pd.DataFrame({"size": X[:, 0], "age": X[:, 1], "y": Y})


def written(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()


def savetxt(**options):
    return written(np.savetxt, X=FRAME.to_numpy(), **options)


def from_r(corner, separator, names="1234", quote='"', decimal="."):
    """Write the table as R does, with the names of the rows in a first column."""
    header = corner + separator.join(quote + name + quote for name in FRAME)
    rows = [
        separator.join([quote + name + quote, *(f"{x:g}".replace(".", decimal) for x in row)])
        for name, row in zip(names, FRAME.to_numpy(), strict=True)
    ]
    return "\n".join([header, *rows, ""])


TABLES = {
    "write.table": from_r("", " "),
    "write.table, tabs": from_r("", "\t"),
    "write.table, commas": from_r("", ","),
    "write.table, no quotes": from_r("", "\t", quote=""),
    "write.table, a subset": from_r("", " ", names=["7", "2", "19", "4"]),
    "write.table, named rows": from_r("", " ", names=["Fiat 128", "Volvo", "Merc 230", "Dino"]),
    "write.csv": from_r('"",', ","),
    "write.csv2": from_r('"";', ";", decimal=","),
    "to_csv": FRAME.to_csv(),
    "to_string": FRAME.to_string(index=False),
    "savetxt": savetxt(header="size age y"),
    "savetxt, commas": savetxt(header="size,age,y", delimiter=","),
    "savetxt, tabs": savetxt(header="size\tage\ty", delimiter="\t"),
    "savetxt, commas in the header only": savetxt(header="size,age,y"),
    "savetxt, title and footer": savetxt(header="Made in May\nsize age y", footer="The end"),
    "savetxt, padded": savetxt(header="size age y", fmt="%8.3f"),
    "savetxt, no comment sign": savetxt(header="size age y", comments=""),
    "Excel, Unicode text": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
}


@pytest.mark.parametrize("writer", TABLES)
def test_a_table_reads_like_the_clean_one(writer, read):
    table = read(TABLES[writer], "y")
    assert table.feature_names == ["size", "age"]
    assert_array_equal(table.X, X)
    assert table.y.tolist() == Y
    later = read(TABLES[writer], like=read(FRAME.to_csv(index=False)).encoding)
    assert_array_equal(later.X, X)


def test_a_comment_that_names_no_columns_is_no_header(read):
    table = read(savetxt(header="Measured on the first of May"))
    assert table.feature_names == ["column 1", "column 2"]
    assert_array_equal(table.X, X)


def test_a_header_that_lacks_a_name_is_not_taken_for_r_s(read):
    with pytest.raises(TableError, match=r"line 2: .*3 fields"):
        read("size,y\n1.5,30,0\n2.25,35,1\n")


def test_r_s_escaped_quotes(read):
    table = read('"screen" "y"\n"1" "a \\"wide\\" one" 0\n"2" "small" 1\n')
    assert table.feature_names == ['screen=a "wide" one', "screen=small"]


@pytest.mark.parametrize(
    "options", [{}, {"zero_based": False}, {"comment": "Made in May"}, {"query_id": [1, 1, 2, 2]}]
)
def test_libsvm_as_scikit_learn_writes_it(options, read):
    table = read(written(lambda file: dump_svmlight_file(X, Y, file, **options)))
    assert_array_equal(table.X.toarray(), X)
    assert table.y.tolist() == Y


def test_libsvm_as_svm_scale_writes_it(read):
    """It ends each line with a space, and leaves a row of zeros as a bare label."""
    table = read("-1 \n+1 1:0.5 2:-1 \n-1 2:1e-05 \n")
    assert table.X.toarray().tolist() == [[0, 0], [0.5, -1], [0, 1e-5]]
    assert table.y.tolist() == [-1, 1, -1]


@pytest.mark.parametrize("is_later", [False, True])
@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("1 |f a:1 b:2\n-1 |f a:3\n", "Vowpal Wabbit"),
        ("1 | 1:0.5 2:1\n-1 | 1:3 2:2\n", "Vowpal Wabbit"),
        ("1 2.0 'tag|words good film\n", "Vowpal Wabbit"),
        ("1:0.5 1:1 2:3\n0:2.0 1:4\n", "label:weight"),
        ("1 0:1:1 1:7:0.5\n0 0:2:1\n", "libffm"),
        ("1,3 1:1\n2 2:1\n", "several labels"),
        ("__label__good a fine film\n", "fastText"),
        ("% A comment\n@relation cars\n@attribute a numeric\n", "ARFF"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 3\n", "Matrix Market"),
        ("svm_type c_svc\nkernel_type rbf\n", "LIBLINEAR model"),
        ("| a | y |\n|---|---|\n| 1 | u |\n", "Markdown"),
        (FRAME.to_json(orient="records", lines=True), "JSON"),
        (FRAME.to_html(), "HTML"),
        (written(np.save, arr=X), "NumPy"),
        (written(np.savez, X=X), "NumPy"),
        (b"PAR1\x15\x04\x15\x00\x00" + bytes(range(256)) + b"PAR1", "Parquet"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "Excel"),
        (b"SQLite format 3\x00" + bytes(600), "(?i)sqlite"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
def test_another_format_is_refused_by_name(content, name, is_later, read):
    like = read("1 1:1 2:1\n-1 2:1\n").encoding if is_later else None
    with pytest.raises(TableError, match=name):
        read(content, like=like)


@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16-le"])
def test_the_first_accent_may_come_late(codec, read):
    text = "town,y\n" + "Ayr,u\nEly,v\n" * 20_000 + "Köln,u\nKöln,v\n"
    assert read(text.encode(codec)).feature_names == ["town=Ayr", "town=Ely", "town=Köln"]


def test_a_file_in_two_encodings_is_refused(read):
    with pytest.raises(TableError, match=r"line 3: .*mixes UTF-8"):
        read("town,y\nKöln,u\n".encode("cp1252") + "Köln,v\n".encode())


def test_an_error_keeps_its_parts_and_the_user_s_text(read):
    with pytest.raises(TableError) as caught:
        read("a,y\n1,u\n2,v\n--drop {text},u\n")
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.line == 4
    assert "'--drop {text}'" in error.problem
    assert "'--drop {text}'" in str(error)
    assert "with `missing`" in str(error)
