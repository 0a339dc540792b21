"""fit_dask gives the model that fit gives, on threads and on worker processes."""

import itertools
import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from scipy import sparse
from sklearn.base import clone

import olkcore
from olkcore import GibbsClassifier, GibbsRegressor, PAClassifier, PAmClassifier, fit_dask
from olkcore.datasets import load_dataset

X, y = load_dataset("wine")  # unscaled and sorted by class, so no partition is typical
FRAME = pd.DataFrame(X).add_prefix("x").assign(y=np.array(["u", "v", "w"])[y], weight=X[:, 1] // 1)
MODELS = [
    GibbsClassifier(32, random_state=0),
    GibbsClassifier(None, scale=2.0, ledger=False, class_weight={"u": 2}),
    PAmClassifier(n_passes=2),
    olkcore.OKSClassifier(16, gamma=1e-4, random_state=0),
    olkcore.OnlineKernelClassifier(16, random_state=0),
]


def assert_same(model, expected, rows):
    if hasattr(model, "digest"):
        assert model.digest() == expected.digest()
    scores = expected.decision_function(rows)
    np.testing.assert_allclose(model.decision_function(rows), scores, rtol=1e-6, atol=1e-9)


def local_cluster():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=2, **options)


def columns(frame):
    return frame.drop(columns=["y", "weight"]), frame["y"], frame["weight"]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_frame_with_weights_text_labels_and_empty_partitions(model):
    def keep(frame):
        return frame[frame["y"] != "u"] if model.class_weight is None else frame

    fitted = clone(model)
    assert fit_dask(fitted, *columns(keep(dd.from_pandas(FRAME, npartitions=7)))) is fitted
    assert fitted.feature_names_in_[-1] == "x12"
    assert_same(fitted, clone(model).fit(*columns(keep(FRAME))), columns(FRAME)[0])


@pytest.mark.parametrize(
    "rows",
    [
        da.from_array(X, (40, 5)),
        da.from_array(X, 60)[da.ones(len(X), dtype=bool, chunks=60)],  # of unknown lengths
        dd.from_array(X, 50),
    ],
)
@pytest.mark.parametrize("targets", [X[:, 0], da.from_array(X[:, 0], 33), dd.from_array(X[:, 0])])
def test_the_targets_may_be_cut_differently(rows, targets):
    model = GibbsRegressor(8, random_state=0)
    assert fit_dask(clone(model), rows, targets).digest() == model.fit(X, X[:, 0]).digest()


def table(n=300):
    """Return rows whose label and weight both follow from their first column."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.standard_normal(n), "b": rng.standard_normal(n)})
    day = rng.integers(0, 6, n)
    return frame.assign(day=day, y=np.sign(frame["a"]), weight=1 + frame["a"].abs() // 0.5)


TABLE = table()
DAYS = dd.from_pandas(pd.DataFrame({"day": range(6), "z": range(6)}), npartitions=4)
LINEAR = GibbsClassifier(None)
DIGEST = clone(LINEAR).fit(TABLE[["a", "b"]], TABLE["y"], TABLE["weight"]).digest()
SHUFFLES = {
    "set_index": lambda frame: frame.set_index("day"),
    "sort_values": lambda frame: frame.sort_values("day"),
    "shuffle": lambda frame: frame.shuffle("day"),
    "merge": lambda frame: frame.merge(DAYS, on="day", broadcast=False),
    "split": lambda frame: frame.shuffle("day").repartition(npartitions=9),
    "drop_duplicates": lambda frame: frame.drop_duplicates("a", split_out=3),
}
OTHER_ORDERS = {
    "unknown divisions": lambda frame: frame.clear_divisions(),
    "sample": lambda frame: frame.sample(frac=1),
    "unseeded": lambda frame: frame.map_partitions(
        lambda part: part.sample(frac=1, ignore_index=True), clear_divisions=True
    ),
    "filters": lambda frame: dd.concat([frame[frame["a"] < -2], frame[frame["a"] >= -2]]),
}


def lazy_table():
    return dd.from_pandas(TABLE, npartitions=4)


def arguments(frame):
    return frame[["a", "b"]], frame["y"], frame["weight"]


class Recorder(PAClassifier):
    """Keeps the first column, the sign and the weight of each row that it learns."""

    seen_ = ()

    def _learn(self, X, signs, weights, scores, revisit):
        self.seen_ += tuple(zip(X[:, 0], signs[:, 0], weights, strict=True))
        super()._learn(X, signs, weights, scores, revisit)


def assert_paired(rows, labels, weights):
    assert fit_dask(clone(LINEAR), rows, labels, weights).digest() == DIGEST
    seen = fit_dask(Recorder(), rows, labels, weights).seen_
    assert sorted(seen) == sorted(zip(TABLE["a"], TABLE["y"], TABLE["weight"], strict=True))


@pytest.mark.parametrize("name", SHUFFLES | OTHER_ORDERS)
def test_rows_keep_their_labels_and_weights(name):
    reorder = (SHUFFLES | OTHER_ORDERS)[name]
    assert_paired(*arguments(reorder(lazy_table())))


@pytest.mark.parametrize("method", ["disk", "tasks"])
def test_columns_of_one_shuffle_may_be_cut_differently(method):
    rows, labels, weights = arguments(lazy_table().shuffle("day", shuffle_method=method))
    assert_paired(rows, labels.repartition(npartitions=1), weights.repartition(npartitions=7))


def test_one_array_made_from_a_shuffle_may_be_taken_apart():
    array = lazy_table().shuffle("day").to_dask_array()
    assert_paired(array[:, :2], array[:, 3], array[:, 4])


def test_a_persisted_shuffle_may_be_mixed_with_arrays():
    rows, labels, weights = arguments(lazy_table().set_index("day").persist())
    assert_paired(rows.to_dask_array(), labels, weights.compute())
    assert_paired(rows, labels.to_dask_array(lengths=True).rechunk(41), weights.to_dask_array())


def test_as_many_partitions_of_other_lengths_are_matched_by_position():
    def cut(values, *edges):
        pieces = [values.iloc[start:stop] for start, stop in itertools.pairwise([0, *edges, None])]
        return dd.from_delayed([dask.delayed(piece) for piece in pieces], meta=values.iloc[:0])

    rows, labels, weights = arguments(TABLE)
    assert_paired(cut(rows, 0, 100, 100), cut(labels, 0, 100, 250), cut(weights, 10, 300, 300))
    assert_paired(cut(rows, 100, 200), cut(labels, 100, 200), cut(weights, 100, 201))


def test_parquet_files_stay_paired_though_each_column_is_read_apart(tmp_path):
    lazy_table().assign(note="text").to_parquet(tmp_path)
    assert_paired(*arguments(dd.read_parquet(tmp_path)))
    assert_paired(*arguments(dd.read_parquet(tmp_path).set_index("day")))


@pytest.mark.parametrize("method", ["disk", "tasks", "p2p"])
@pytest.mark.parametrize("name", ["shuffle", "merge"])
def test_an_order_that_cannot_be_known_is_refused(name, method):
    with dask.config.set({"dataframe.shuffle.method": method}):
        rows, labels, _ = arguments(SHUFFLES[name](lazy_table()))
        for unpaired in [
            (rows, TABLE["y"]),
            (rows, lazy_table()["y"]),
            (lazy_table()[["a", "b"]], labels),
            (rows.to_dask_array(), labels),
            (rows.to_dask_array(), labels.to_dask_array()),
            (rows, labels, TABLE["weight"]),
        ]:
            with pytest.raises(ValueError, match="do not come from the same shuffle"):
                fit_dask(clone(LINEAR), *unpaired)


def test_a_column_that_needs_a_shuffle_of_its_own_may_be_assigned_to_the_frame():
    frame = lazy_table()
    counts = frame["day"].value_counts(split_out=2)
    frame = frame.assign(weight=frame["weight"] + counts.sum() - len(TABLE))
    assert_paired(*arguments(frame))


def test_a_column_may_be_named_like_an_attribute_of_an_array():
    rows, labels, weights = arguments(lazy_table())
    assert_paired(rows.rename(columns={"a": "chunks"}), labels, weights)


def test_an_index_in_another_order_is_refused():
    rows, labels, _ = arguments(lazy_table())
    with pytest.raises(ValueError, match="X and y have the same index in different orders"):
        fit_dask(clone(LINEAR), rows.sample(frac=1, random_state=0), labels)


def test_data_that_changes_between_readings_is_refused():
    lengths = itertools.count(200)
    labels = dd.from_delayed([dask.delayed(lambda: TABLE["y"][: next(lengths)])()], TABLE["y"][:0])
    with pytest.raises(ValueError, match="201 rows where 200 were counted"):
        fit_dask(clone(LINEAR), da.ones((200, 2), chunks=50), labels)


@pytest.mark.slow
def test_rows_keep_their_labels_when_workers_shuffle_them():
    with local_cluster() as cluster, Client(cluster):
        for shuffle in SHUFFLES.values():
            assert_paired(*arguments(shuffle(lazy_table())))


def test_sparse_blocks_give_the_dense_answer():
    rows = da.from_array(X, (50, -1)).map_blocks(sparse.csr_matrix)
    for model in GibbsClassifier(8, random_state=0), PAClassifier():
        assert_same(fit_dask(clone(model), rows, y), model.fit(X, y), X)


def test_fitting_again_forgets_the_names_of_the_columns():
    model = fit_dask(clone(LINEAR), *arguments(lazy_table()))
    assert not hasattr(fit_dask(model, da.from_array(X, 50), y), "feature_names_in_")


def test_blocks_are_visited_in_order():
    rows, labels = da.from_array([[1, 0], [0, 2], [1, 1]], (1, 2)), da.from_array([1, -1, 1], 1)
    model = fit_dask(PAClassifier(fit_intercept=False), rows, labels)
    assert model.coef_.tolist() == [[1.25, -0.25]]
    assert model.partial_fit([[5, 5]], [0]).classes_.tolist() == [-1, 0, 1]


def test_partitions_share_unseeded_features():
    model = fit_dask(GibbsClassifier(32, scale=X.std(axis=0)), da.from_array(X, 50), y)
    assert model.n_samples_ == len(X)
    assert model.forget(X[::20], y[::20]).score(X, y) > 0.95


@pytest.mark.parametrize("model", [GibbsClassifier(8), PAClassifier()], ids=repr)
def test_bad_input_is_named_and_changes_nothing(model):
    before = model.fit(X, y).decision_function(X)
    spoilt = X.copy()
    spoilt[103, 2] = np.nan
    with pytest.raises(ValueError, match="partition 2: X has NaN in row 3, column 2"):
        fit_dask(model, da.from_array(spoilt, 50), y)
    with pytest.raises(ValueError, match="178 rows, but y has 177"):
        fit_dask(model, da.from_array(X, 50), y[1:])
    with pytest.raises(ValueError, match="nothing to learn"):
        fit_dask(model, da.from_array(X, 50), y, np.zeros(len(y)))
    with pytest.raises(ValueError, match="must be a two-dimensional Dask"):
        fit_dask(model, X, y)
    np.testing.assert_array_equal(model.decision_function(X), before)


def test_the_robust_svm_is_refused_with_the_reason():
    with pytest.raises(ValueError, match=r"RobustSVC.*revisits every row"):
        fit_dask(olkcore.RobustSVC(), da.from_array(X), y)


@pytest.mark.slow
@pytest.mark.parametrize("model", [MODELS[0], MODELS[2]], ids=repr)
def test_a_worker_killed_midway_changes_nothing(model, tmp_path):
    def read(block, block_id=None):
        """Kill the worker that reads the fifth block for the second time, in the second pass."""
        if block_id[0] == 4:
            with open(tmp_path / "reads", "a") as log:
                log.write(f"{os.getpid()}\n")
            if len((tmp_path / "reads").read_text().split()) == 2:
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    rows = da.from_array(X, 20).map_blocks(read, meta=X[:0])
    with local_cluster() as cluster, Client(cluster):
        fitted = fit_dask(clone(model), rows, da.from_array(y, 20))
    _, killed, heir = (tmp_path / "reads").read_text().split()
    assert len({killed, heir, str(os.getpid())}) == 3
    assert_same(fitted, clone(model).fit(X, y), X)
