"""Saving and loading: whole, exact, atomic, and for good."""

import io
import json
import pickle
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge

import olkcore
from olkcore import OnlineKernelClassifier, PAClassifier, load, save
from olkcore.io.models import FORMAT_VERSION, MODELS, read_saved

#: A folder for each format version. Never rewrite one: every later release must open its files.
SAVED = Path(__file__).parent / "saved"

t = np.arange(90)
X = pd.DataFrame({"a": t % 7 - 3.0, "b": t % 11 / 4, "größe": t % 3 + t % 5 / 8})
LABELS = np.array(["u", "v", "w"])[t % 3]
SMALL = {"n_components": 8, "random_state": 0}
SETTINGS = {
    "PAClassifier": {"average": True, "class_weight": {"u": 2}},
    "PAmClassifier": {"proximal": "qlda"},
    "FourierFeatures": SMALL,
    "OKSClassifier": SMALL,
    "OnlineKernelClassifier": SMALL | {"half_life": 500},
    "RobustSVC": {},
    "RobustSVCCV": {"Cs": 2, "cv": 2},
    "GibbsClassifier": SMALL,
    "GibbsRegressor": SMALL,
}


def targets(name):
    return np.asarray(X["a"] * X["b"]) if name == "GibbsRegressor" else LABELS


def fitted(name):
    if name == "GibbsMeasure":
        return olkcore.GibbsMeasure(0.05).fit(np.abs(X.to_numpy()))
    return getattr(olkcore, name)(**SETTINGS[name]).fit(X[:60], targets(name)[:60])


def outputs(model):
    """Return what a model says, and what it says after learning and forgetting if it can."""
    if isinstance(model, olkcore.GibbsMeasure):
        return [model.forget(np.abs(X.to_numpy()[:3])).probabilities_.tolist()]
    methods = "decision_function", "transform", "predict"
    speak = next(getattr(model, name) for name in methods if hasattr(model, name))
    said, y = [speak(X[::30]).tolist()], targets(type(model).__name__)
    if hasattr(model, "partial_fit"):
        model.partial_fit(X[60:], y[60:])
        said.append(speak(X[::30]).tolist())
    if hasattr(model, "forget"):
        model.forget(X[:3], y[:3])
        said.append(speak(X[::30]).tolist())
    return said


@pytest.fixture
def path(tmp_path):
    save(fitted("PAClassifier"), tmp_path / "model.olk")
    return tmp_path / "model.olk"


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_continues_exactly(name, path):
    model = fitted(name)
    save(model, path)
    written, loaded = path.read_bytes(), load(path)
    save(loaded, path)
    assert path.read_bytes() == written
    assert outputs(loaded) == outputs(model)


def arrays_in(value):
    if isinstance(value, np.ndarray):
        return [value]
    if isinstance(value, list | tuple):
        return [array for item in value for array in arrays_in(item)]
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return [array for item in fields.values() for array in arrays_in(item)]


@pytest.mark.parametrize("name", MODELS)
def test_fitted_arrays_are_laid_out_as_loaded_ones_are(name):
    """On some processors a product's last digit depends on the layout."""
    arrays = arrays_in(fitted(name))
    assert arrays
    assert [array.shape for array in arrays if not array.flags.c_contiguous] == []


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", MODELS)
def test_files_from_every_release_open_and_continue(name, version):
    expected = json.loads((SAVED / str(version) / "outputs.json").read_text())[name]
    model = load(SAVED / str(version) / f"{name}.olk")
    found = outputs(model)
    if (name, version) == ("OnlineKernelClassifier", 1):  # it goes on with trees, which it lacked
        assert np.argmax(found[1], axis=1).tolist() == np.argmax(expected[1], axis=1).tolist()
        found, expected = found[:1], expected[:1]
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6)


def test_an_untuned_model_of_version_1_keeps_what_it_learnt_and_learns_more(path):
    old = read_saved(SAVED / "1" / "OnlineKernelClassifier.olk").attributes["_state"]
    model = load(SAVED / "1" / "OnlineKernelClassifier.olk")
    save(model, path)
    new = read_saved(path).attributes["_state"]
    restated = ("opinions", "boosts", "priorities", "threshold", "votes", "previous", "_mix")
    for key in old:
        assert key.endswith(restated) or np.array_equal(new[key], old[key]), key
    np.testing.assert_array_equal(load(path).decision_function(X), model.decision_function(X))

    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.uniform(4, 9, (900, 3)), columns=X.columns)
    labels = np.where(rows["a"] > 7, "u", np.where(rows["b"] > 6, "v", "w"))
    assert model.score(rows[600:], labels[600:]) < 0.6
    assert model.partial_fit(rows[:600], labels[:600]).score(rows[600:], labels[600:]) > 0.95


@pytest.mark.parametrize("name", [name for name in MODELS if name != "OnlineKernelClassifier"])
def test_the_migration_from_version_1_loses_nothing(name, path):
    old = SAVED / "1" / f"{name}.olk"
    model = load(old)
    assert read_saved(old).parameters == sorted(model.get_params())
    save(model, path)
    with zipfile.ZipFile(old) as before, zipfile.ZipFile(path) as after:
        assert after.namelist() == before.namelist()
        for member in before.namelist()[1:]:
            assert after.read(member) == before.read(member)
        added = {"format_version": 2, "parameters": sorted(model.get_params())}
        assert json.loads(after.read("model.json")) == json.loads(before.read("model.json")) | added


def test_version_2_keeps_how_the_first_file_was_written():
    model = load(SAVED / "2" / "encoded.olk")
    later = io.BytesIO("город:цена\nОрёл:1.234 €\n".encode("cp1251"))
    assert olkcore.read_table(later, like=model.encoding_).X.tolist() == [[1234, 1, 0]]


@pytest.mark.parametrize("name", list(SETTINGS)[:2] + list(SETTINGS)[3:5])
@pytest.mark.parametrize("labels", [[1, -1, 1], [True, False, True], ["yes", "no", "yes"]])
def test_resuming_after_two_rows(name, labels, path):
    rows = np.array([[1, 0], [0, 2], [1, 1]])
    model = getattr(olkcore, name)(**SETTINGS[name] | {"class_weight": {labels[0]: 2}})
    save(clone(model).partial_fit(rows[:2], labels[:2]), path)
    resumed = load(path).partial_fit(rows[2:], labels[2:])
    np.testing.assert_allclose(
        resumed.decision_function(rows), model.fit(rows, labels).decision_function(rows)
    )
    assert type(resumed.predict(rows).tolist()[0]) is type(labels[0])


def test_an_unfitted_model_keeps_its_random_stream(path):
    model = olkcore.OKSClassifier(8, random_state=np.random.RandomState(3))
    save(model, path)
    assert outputs(load(path).fit(X, LABELS)) == outputs(model.fit(X, LABELS))


def test_what_cannot_be_stored_is_named_and_the_old_file_stays(path):
    before = path.read_bytes()
    with pytest.raises(TypeError, match="not a Ridge"):
        save(Ridge(), path)
    with pytest.raises(TypeError, match=r"RobustSVCCV\.scoring holds a function"):
        save(olkcore.RobustSVCCV(scoring=lambda *_: 0), path)
    with pytest.raises(FileNotFoundError, match=r"absent.model\.olk"):
        save(PAClassifier(), path.parent / "absent" / "model.olk")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_a_kill_midway_leaves_the_old_file_whole(path):
    before = path.read_bytes()
    script = (
        "import os, sys, numpy, olkcore\n"
        "model = olkcore.load(sys.argv[1])\n"
        "numpy.lib.format.write_array = lambda *_, **__: os.kill(os.getpid(), 9)\n"
        "olkcore.save(model, sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    assert path.read_bytes() == before


def test_damage_anywhere_is_reported_or_harmless(path):
    whole, expected = path.read_bytes(), outputs(load(path))
    for at in range(0, len(whole), 13):
        path.write_bytes(whole[:at])
        with pytest.raises(ValueError, match=r"model\.olk is damaged"):
            load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :])
        try:
            model = load(path)
        except ValueError as error:
            assert "model.olk" in str(error)
        else:  # a field of the archive that holds no content, such as a date
            assert outputs(model) == expected


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["model.json"])
    change(manifest, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, _: m.update(format_version=FORMAT_VERSION + 1), "newer release.*upgrade"),
        (lambda m, _: m.update(model="Popen"), "no model called 'Popen'"),
        (lambda m, _: m["attributes"].update(n_features_in_=900), "has shape"),
        (lambda m, _: m["attributes"].update(C={"pickle": 0}), "unknown kind"),
        (lambda _, files: files.pop("0.npy"), r"missing.*0\.npy"),
        (lambda _, files: files.update({"0.npy": npy(np.zeros(9))[:-8]}), "not as long"),
        (lambda _, files: files.update({"0.npy": npy(np.array([{}]))}), "damaged"),
    ],
)
def test_an_edited_file_is_refused_with_the_cause(path, change, message):
    rewrite(path, change)
    with pytest.raises(ValueError, match=message):
        load(path)


@pytest.mark.parametrize(
    ("key", "spoil", "message"),
    [
        ("forest_columns", lambda array: array + 3, "outside the range"),
        ("forest_columns", lambda array: array[:, :3], "of shape"),
        ("forest_values", lambda array: array[1:], "of shape"),
        ("sample_opinions", lambda array: array[..., :5], "of shape"),
    ],
)
def test_trees_that_would_lead_a_loop_astray_are_refused(path, key, spoil, message):
    def change(manifest, members):
        name = f"{manifest['attributes']['_state']['dict'][key]['array']}.npy"
        members[name] = npy(spoil(np.load(io.BytesIO(members[name]))))

    save(OnlineKernelClassifier(8).fit(X, LABELS), path)
    rewrite(path, change)
    with pytest.raises(ValueError, match=f"{key} .*{message}"):
        load(path)


def test_a_pickle_is_not_a_model_file(path):
    path.write_bytes(pickle.dumps(fitted("PAClassifier")))
    with pytest.raises(ValueError, match="not an olkcore model file"):
        load(path)


def test_a_file_too_large_for_memory_is_refused(path, monkeypatch):
    monkeypatch.setattr("olkcore._base.memory.memory_limit", lambda: 1000)
    with pytest.raises(ValueError, match=r"Loading .*model\.olk would need"):
        load(path)
