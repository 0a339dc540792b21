"""The receipt of ``olk forget``, and requests that come twice."""

import json
import os
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import olkcore
from olkcore import GibbsRegressor, load, read_table, save

SIZES = np.random.default_rng(0).normal(0, 4, 40).round(2)
OTHERS = [
    f"p{i},{size},{'Ayr' if i % 3 else 'Ely'},{int(size > 0)}\n" for i, size in enumerate(SIZES)
]
ANN, BOB, CAT = (f"{name},1.5,Ayr,1\n" for name in ("ann", "bob", "cat"))
GIBBS = "--drop id --model gibbs --set n_components=8"
NOTES = Path("m.olk.twins.json")


def write(name, rows):
    Path(f"{name}.csv").write_text("id,size,town,y\n" + "".join(rows))


def files():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture(autouse=True)
def model(olk):
    write("all", [ANN, *OTHERS, BOB])
    write("ann", [ANN])
    write("bob", [BOB])
    olk(f"fit all.csv {GIBBS} -o m.olk")


@pytest.fixture
def receipt(olk):
    return lambda arguments: json.loads(olk(f"forget {arguments} --json").stdout)


@pytest.mark.parametrize(
    "options", ["--seed 7", "--regression --set beta=2", """--set 'class_weight={"1": 3}'"""]
)
def test_a_refit_confirms_the_receipt(options, olk, receipt):
    leavers = ["big,9000,Rye,0\n", OTHERS[0]]  # the first sets the scale
    write("all", leavers + OTHERS[1:])
    write("leavers", [leavers[0], "\n", leavers[1]])
    write("rest", OTHERS[1:])
    olk(f"fit all.csv {GIBBS} {options} -o m.olk")
    before = load("m.olk").digest()
    found = receipt("m.olk leavers.csv")
    refit = found.pop("refit")
    olk(f"fit rest.csv --drop id {shlex.join(refit['options'])} -o refit.olk")
    assert found == {
        "model": "m.olk",
        "request": "leavers.csv",
        "rows_removed": 2,
        "lines": [2, 4],
        "rows_before": 41,
        "rows_after": 39,
        "twins_left": 0,
        "twins_removed": 0,
        "digest_before": before,
        "digest_after": load("refit.olk").digest(),
    }
    assert load("m.olk").digest() == found["digest_after"]
    assert not NOTES.exists()
    if "class_weight" not in options:
        again = getattr(olkcore, refit["estimator"])(**refit["parameters"])
        again.fit(*read_table("rest.csv", like=load("m.olk").encoding_))
        assert again.digest() == found["digest_after"]


def test_a_seed_that_was_drawn_is_shown_and_serves_a_refit(olk, receipt):
    olk(f"fit all.csv {GIBBS} --set random_state=None -o m.olk")
    seed = json.loads(olk("info m.olk --json").stdout)["seed"]
    assert f"Seed        {seed}\n" in olk("info m.olk").stdout
    write("rest", [*OTHERS, BOB])
    olk(f"fit rest.csv {GIBBS} --seed {seed} -o refit.olk")
    found = receipt("m.olk ann.csv")
    assert found["refit"]["parameters"]["random_state"] == seed
    assert found["digest_after"] == load("refit.olk").digest()


def test_a_model_with_no_seed_and_no_ledger_claims_nothing(olk, receipt):
    model = GibbsRegressor(8, ledger=False, random_state=np.random.default_rng(0))
    save(model.fit([[1.0], [2.0], [4.0]], [1.5, 2.5, 0.5]), "m.olk")
    Path("one.csv").write_text("x,y\n2.0,2.5\n")
    found = receipt("m.olk one.csv")
    assert (found["rows_after"], found["twins_left"], found["refit"]) == (2, None, None)
    assert "seed" not in json.loads(olk("info m.olk --json").stdout)


def test_a_twin_is_kept_and_the_model_file_has_no_trace(olk):
    result = olk("forget m.olk ann.csv")
    assert result.stdout == ""
    assert "still holds 1 row with the same values" in result.stderr
    write("rest", [*OTHERS, BOB])
    olk(f"fit rest.csv {GIBBS} -o refit.olk")
    assert Path("m.olk").read_bytes() == Path("refit.olk").read_bytes()
    assert "ann" not in NOTES.read_text()


def test_a_repeated_request_is_refused_unless_it_is_meant(olk, receipt):
    assert receipt("m.olk ann.csv")["twins_left"] == 1
    before = files()
    for source in "ann.csv", "-":
        text = Path("ann.csv").read_bytes().replace(b"\n", b"\r\n")
        result = olk(f"forget m.olk {source} --json", status=1, input=text)
        assert "already been carried out" in result.stderr
        assert (result.stdout, files()) == ("", before)
    found = receipt("m.olk ann.csv --again")
    assert (found["rows_after"], found["twins_left"], found["twins_removed"]) == (40, 0, 1)
    assert not NOTES.exists()


def test_a_repeat_is_known_in_any_order_and_after_other_requests(olk):
    write("all", [ANN, BOB, CAT, *OTHERS, OTHERS[0]])
    olk(f"fit all.csv {GIBBS} -o m.olk")
    write("first", [ANN, OTHERS[0]])
    write("second", [BOB, OTHERS[1]])
    write("repeat", [OTHERS[0], ANN])
    olk("forget m.olk first.csv")
    olk("forget m.olk second.csv")
    assert "already been carried out" in olk("forget m.olk repeat.csv", status=1).stderr


def test_the_twins_own_request_goes_through_with_a_warning(olk):
    olk("forget m.olk ann.csv")
    assert "an earlier request removed" in olk("forget m.olk bob.csv").stderr
    assert load("m.olk").n_samples_ == 40
    assert not NOTES.exists()


def test_part_of_a_request_that_comes_again_is_not_silent(olk):
    write("both", [ANN, OTHERS[0]])
    olk("forget m.olk both.csv")
    assert "does not hold this row" in olk("forget m.olk both.csv", status=1).stderr
    assert "an earlier request removed" in olk("forget m.olk ann.csv").stderr


def test_both_twins_may_go_in_one_request(olk):
    write("both", [ANN, ANN])
    assert "same values" not in olk("forget m.olk both.csv").stderr
    assert not NOTES.exists()


def test_a_request_may_be_repeated_on_a_backup(olk, receipt):
    shutil.copy("m.olk", "backup.olk")
    first = receipt("m.olk ann.csv")
    shutil.copy("backup.olk", "m.olk")
    assert receipt("m.olk ann.csv") == first


def test_the_notes_follow_the_output(olk, receipt):
    assert receipt("m.olk ann.csv -o new.olk") == receipt("m.olk ann.csv -o new.olk")
    assert not NOTES.exists()
    write("other", OTHERS[:1])
    olk("forget new.olk other.csv -o newer.olk")
    olk("forget newer.olk ann.csv", status=1)


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_link_shares_the_notes_which_are_as_private_as_the_model(olk):
    os.chmod("m.olk", 0o600)
    os.symlink("m.olk", "link.olk")
    olk("forget link.olk ann.csv")
    assert NOTES.stat().st_mode & 0o777 == 0o600
    olk("forget m.olk ann.csv", status=1)


@pytest.mark.parametrize("text", ["", "[1]", '{"twins": {"ab": 1}, "requests": {}}'])
@pytest.mark.parametrize("command", ["m.olk ann.csv", "old.olk ann.csv -o m.olk"])
def test_a_file_in_the_place_of_the_notes_is_named_and_kept(command, text, olk):
    shutil.copy("m.olk", "old.olk")
    NOTES.write_text(text)
    before = files()
    assert f"{NOTES} is damaged" in olk(f"forget {command}", status=1).stderr
    assert files() == before


def test_a_failed_save_leaves_no_notes(olk, monkeypatch):
    def fail(*_):
        raise OSError("The disk is full.")

    monkeypatch.setattr("olkcore.io.models.save", fail)
    before = files()
    olk("forget m.olk ann.csv", status=1)
    assert files() == before


def test_twins_are_counted_in_a_ledger_with_many_branches(olk, receipt):
    rows = [f"p{i},{i % 3000},Ayr,{i % 2}\n" for i in range(7000)]  # sizes below 1000 come thrice
    write("all", rows)
    write("some", rows[500:1500])
    olk(f"fit all.csv {GIBBS} -o m.olk")
    assert receipt("m.olk some.csv")["twins_left"] == 500 * 2 + 500
    olk("forget m.olk some.csv", status=1)
