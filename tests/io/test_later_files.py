"""What the first file or its options taught about reading holds for every later file."""

import pytest

from olkcore import PAClassifier, load, save
from olkcore.io.tables import Encoding, TableError

#: A first file and its options, then a later file that alone would be read otherwise.
LESSONS = {
    "decimal commas": ("a;y\n1,5;u\n2,25;v\n", {}, "a;y\n1.234;u\n2;v\n", [[1234], [2]]),
    "decimal points": ("a;y\n1.5;u\n2.25;v\n", {}, "a;y\n1,234;u\n", [[1234]]),
    "a given mark": ("a;y\n1;u\n2;v\n", {"decimal": ","}, "a;y\n1.234;u\n", [[1234]]),
    "thousands": ('a,y\n"1,200.5",u\n2,v\n', {}, 'a,y\n"1,234",u\n', [[1234]]),
    "one column": ("a;y\n1,5;u\n2,25;v\n", {}, "a\n1,5\n2,5\n", [[1.5], [2.5]]),
    "no header": ("1,5;u\n2,25;v\n", {}, "1,5\n2,5\n", [[1.5], [2.5]]),
    "a separator": ("a:b:y\n1:2:u\n3:4:v\n", {"separator": ":"}, "b:a\n5:6\n", [[6, 5]]),
    "a missing code": (
        "a,y\n1,u\n-9,v\n",
        {"missing": "-9", "prepare": "filled"},
        "a\n-9\n",
        [[0, 1]],
    ),
    "codes as text": ("a,y\n01,u\n1,v\n", {"text": "a"}, "a\n1\n01\n", [[0, 1], [1, 0]]),
    "a text encoding": (
        "a,y\nда,u\nнет,v\n".encode("cp1251"),
        {"text_encoding": "cp1251"},
        "a\nнет\n".encode("cp1251"),
        [[0, 1]],
    ),
    "spaces in a cell": ("St Ives,u\nSt Ives,v\nSt Neots,u\n", {}, "St Ives\n", [[1, 0]]),
    "a format": ("1 2:1,u\n1 2:3,v\n", {"format": "csv", "header": False}, "1 2:3\n", [[0, 1]]),
}


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_saved_model_remembers(lesson, read, tmp_path):
    first, options, later, expected = LESSONS[lesson]
    table = read(first, **options)
    model = PAClassifier().fit(*table)
    model.encoding_ = table.encoding
    save(model, tmp_path / "model.olk")
    assert read(later, like=load(tmp_path / "model.olk").encoding_).X.tolist() == expected


def test_a_target_keeps_its_decimal_mark(read):
    first = read("a;y\n1;1,5\n2;2,25\n", regression=True)
    assert read("a;y\n1;1.234\n", like=first.encoding).y.tolist() == [1234]


@pytest.mark.parametrize(
    ("later", "options"),
    [
        ("a,y\n1.234,u\n", {}),
        ("a;y\n1.234;u\n2.5;v\n", {}),
        ("a;y\n1.234;u\n", {"decimal": "."}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*with a decimal point")
def test_a_file_that_is_plainly_in_another_style_is_read_in_that(later, options, read):
    first = read("a;y\n1,5;u\n2,25;v\n")
    assert read(later, like=first.encoding, **options).X[0, 0] == 1.234


def test_unicode_needs_no_telling(read):
    first = read("a,y\nда,u\nнет,v\n".encode("cp1251"), text_encoding="cp1251")
    assert read("a\nнет\n", like=first.encoding).X.tolist() == [[0, 1]]


def test_another_currency_is_refused(read):
    first = read("a,y\n$5,u\n$7,v\n")
    assert read("a\n6\n", like=first.encoding).X.tolist() == [[6]]
    with pytest.raises(TableError, match=r"line 2: .*'€6', but was fitted in \$"):
        read("a\n€6\n", like=first.encoding)


def test_the_encoding_is_the_dictionary_that_is_handed_out(read):
    for first, options, _, _ in LESSONS.values():
        entries = read(first, **options).encoding
        assert Encoding.from_dict(entries).to_dict() == entries


@pytest.mark.parametrize(
    "damage",
    [
        {"prepare": "other"},
        {"prepare": "scaled"},
        {"columns": []},
        {"columns": [3]},
        {"missing": None},
    ],
)
def test_a_damaged_encoding_is_refused(damage, read):
    first = read("a,y\n1,u\n2,v\n")
    with pytest.raises(ValueError, match="encoding is damaged"):
        read("a\n1\n", like=first.encoding | damage)
