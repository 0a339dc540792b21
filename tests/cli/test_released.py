"""What the first release wrote and accepted. Never rewrite a file in ``released/``.

Its tables are generated. ``outputs.json`` has the command that fitted each model, and what the
release then printed.
"""

import bz2
import gzip
import io
import json
import lzma
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from olkcore import load, read_table

RELEASED = Path(__file__).parent / "released"
PINS = json.loads((RELEASED / "outputs.json").read_text(encoding="utf-8"))
FIRST = (RELEASED / "first.csv").read_text(encoding="utf-8")
#: `auto` has gained trees. It reads and predicts with a released model, but learns differently.
UNCHANGED = [name for name in PINS if name != "auto"]
PA = PINS["pa"]["fit"].removeprefix("first.csv")


@pytest.fixture(autouse=True)
def files(olk):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


def assert_same(printed, expected):
    frames = [pd.read_csv(io.StringIO(text)) for text in (printed, expected)]
    pd.testing.assert_frame_equal(*frames, rtol=1e-3, atol=1e-5)


def assert_described(olk, path, name):
    facts = json.loads(olk(f"info {path} --json").stdout)
    expected = PINS[name]["info"]
    assert facts.pop("seed", None) == expected["parameters"].get("random_state")
    assert facts == expected


def assert_predicts(olk, path, name, expected="predictions"):
    assert_same(olk(f"predict {path} {PINS[name]['later']} --scores").stdout, PINS[name][expected])


@pytest.mark.parametrize("name", PINS)
def test_a_released_model_is_described_and_predicts_as_it_did(olk, name):
    assert_described(olk, f"{name}.olk", name)
    assert_predicts(olk, f"{name}.olk", name)


@pytest.mark.parametrize("name", [name for name in UNCHANGED if "resumed" in PINS[name]])
def test_a_released_model_resumes_and_forgets(olk, name):
    pin = PINS[name]
    olk(f"fit {pin['later']} --resume {name}.olk")
    assert_predicts(olk, f"{name}.olk", name, "resumed")
    if "gibbs" in name:
        olk(f"forget {name}.olk {pin['fit'].split()[0]}")
        assert load(f"{name}.olk").digest() == pin["digest of the later rows"]


def test_a_released_auto_model_resumes(olk):
    before = load("auto.olk")
    olk("fit first.csv --resume auto.olk")
    after = load("auto.olk")
    X, y = read_table("first.csv", like=after.encoding_)
    assert log_loss(y, after.predict_proba(X)) < 0.8 * log_loss(y, before.predict_proba(X))


@pytest.mark.parametrize("name", UNCHANGED)
def test_the_same_command_fits_the_same_model(olk, name):
    olk(f"fit {PINS[name]['fit']} -o again.olk")
    assert_predicts(olk, "again.olk", name)
    assert_described(olk, "again.olk", name)


@pytest.mark.parametrize("name", PINS)
def test_the_encoding_keeps_every_released_entry(olk, name):
    olk(f"fit {PINS[name]['fit']} -o again.olk")
    new, old = load("again.olk").encoding_, load(f"{name}.olk").encoding_
    for new_column, old_column in zip(new.pop("columns", []), old.pop("columns", []), strict=True):
        assert new_column.items() >= old_column.items()
    np.testing.assert_equal(new, old)


@pytest.mark.parametrize("name", UNCHANGED)
def test_evaluate_prints_what_it_did(olk, name):
    arguments = PINS[name]["fit"].replace(" --set n_passes=2", "")
    report = json.loads(olk(f"evaluate {arguments} --json").stdout)
    expected = PINS[name]["evaluation"]
    errors = {key: pytest.approx(expected[key], rel=1e-3) for key in ("error", "baseline_error")}
    assert {key: report[key] for key in expected} == expected | errors


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/first.csv", data)
        archive.writestr("__MACOSX/export/._first.csv", b"\0\5")
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_archives(olk, pack):
    Path("packed").write_bytes(pack(FIRST.encode()))
    olk(f"fit packed {PA} -o m.olk")
    assert_predicts(olk, "m.olk", "pa")


def test_skip_unlabelled(olk):
    header, *rows = FIRST.splitlines(keepends=True)
    rows[7:7] = ["0,2024-09-01,Rye,99,1,$1,09,0,\n", "0,2024-09-01,Rye,99,1,$1,09,0,-999\n"]
    Path("gaps.csv").write_text(header + "".join(rows), encoding="utf-8")
    assert "line 9" in olk(f"fit gaps.csv {PA} -o m.olk", 1).stderr
    olk(f"fit gaps.csv {PA} --skip-unlabelled -o m.olk")
    assert_predicts(olk, "m.olk", "pa")
    assert "Forgot 80 rows" in olk("forget gibbs.olk gaps.csv --skip-unlabelled").stderr


@pytest.mark.parametrize("codec", ["cp850", "mac_roman", "utf-16-be", "utf-32-le"])
def test_text_encoding(olk, codec):
    Path("other.csv").write_bytes(FIRST.encode(codec))
    olk(f"fit other.csv {PA} --text-encoding {codec} -o m.olk")
    assert_predicts(olk, "m.olk", "pa")


@pytest.mark.parametrize("left_out", [[], ["churned"], ["id", "spend", "churned"]])
def test_a_file_with_no_header_is_matched_by_position(olk, left_out):
    frame = pd.read_csv("later.csv", dtype=str, keep_default_na=False)
    frame.drop(columns=left_out).to_csv("bare.csv", header=False, index=False)
    result = olk("predict pa.olk bare.csv --scores")
    assert "matched by position" in result.stderr
    assert_same(result.stdout, PINS["pa"]["predictions"])


def test_a_model_with_no_names_is_matched_by_position(olk):
    Path("bare.csv").write_text(FIRST.partition("\n")[2], encoding="utf-8")
    options = "--model pa --set n_passes=2 --missing -999 --drop 1,8 --text 7 --target 9"
    olk(f"fit bare.csv {options} -o m.olk")
    assert_predicts(olk, "m.olk", "pa")


@pytest.mark.parametrize(
    ("separator", "flags"),
    [("\t", "--separator tab"), (":", "--separator : --header --decimal . --format csv")],
)
def test_the_reading_flags(olk, separator, flags):
    frame = pd.read_csv("first.csv", dtype=str, keep_default_na=False)
    frame.to_csv("other.txt", sep=separator, index=False)
    olk(f"fit other.txt {PA} {flags} -o m.olk")
    assert_predicts(olk, "m.olk", "pa")


def test_index_base_and_output_files(olk):
    Path("zero.svm").write_text("1 1:1\n-1 2:2\n")
    olk("fit zero.svm --model pa --index-base 0 --format libsvm -o m.olk")
    assert load("m.olk").n_features_in_ == 3
    olk("predict pa.olk later.csv --scores -o out.csv")
    assert_same(Path("out.csv").read_text(), PINS["pa"]["predictions"])
    olk("forget gibbs.olk first.csv -o empty.olk")
    assert (load("gibbs.olk").n_samples_, load("empty.olk").n_samples_) == (80, 0)
