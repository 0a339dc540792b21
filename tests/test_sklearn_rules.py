"""Seeds, pandas and sparse input, for every public estimator and function that takes them."""

import datetime
import inspect
import re
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

import olkcore
from olkcore import datasets
from olkcore.gibbs.approximate import langevin

pytestmark = pytest.mark.filterwarnings("ignore::olkcore.gibbs.ScaleWarning")

PUBLIC = {name: getattr(olkcore, name) for name in olkcore.__all__}
#: ``GibbsMeasure`` takes losses, and neither features nor labels.
ESTIMATORS = {
    name: value
    for name, value in PUBLIC.items()
    if inspect.isclass(value) and issubclass(value, BaseEstimator) and name != "GibbsMeasure"
}
SMALL = {"n_components": 16, "Cs": 1, "cv": 2, "random_state": 0}


def build(name, **parameters):
    """Return a quick estimator, with those of the parameters that it has."""
    model = ESTIMATORS[name]()
    chosen = (SMALL | parameters).items()
    return model.set_params(**{key: value for key, value in chosen if key in model.get_params()})


def answer(model, X):
    for method in "decision_function", "predict", "transform":
        if hasattr(model, method):
            return np.asarray(getattr(model, method)(X))


def fit_and_answer(name, X, y, **parameters):
    return answer(build(name, **parameters).fit(X, y), X)


def path_scores(X, y, random_state=0, n_components=16, **parameters):
    parameters |= {"random_state": random_state, "n_components": n_components}
    return olkcore.outlier_path(X, y, grid=3, **parameters).decision_function(X)


def suspects(X, y, random_state=0, **_):
    return olkcore.suspect_scores(X, y, random_state=random_state)


#: Each learns from X and y, and returns numbers.
LEARNERS = {name: partial(fit_and_answer, name) for name in ESTIMATORS}
LEARNERS |= {"outlier_path": path_scores, "suspect_scores": suspects}


def examples(n=120):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 4)) * (rng.random((n, 4)) < 0.7)
    return X, (X[:, 0] + X[:, 1] + 0.3 * rng.standard_normal(n) > 0).astype(int)


X, Y = examples()
FRAME = pd.DataFrame(X, columns=list("abcd"), index=np.arange(len(X))[::-1])

SEEDED = {
    name: partial(LEARNERS[name], X, Y)
    for name in LEARNERS
    if name not in ESTIMATORS or "random_state" in ESTIMATORS[name]().get_params()
} | {
    "make_gaussians": lambda **seed: datasets.make_gaussians(9, **seed)[0],
    "make_spirals": lambda **seed: datasets.make_spirals(9, **seed)[0],
    "flip_labels": lambda **seed: datasets.flip_labels(Y, 0.3, **seed)[0],
    "langevin": partial(langevin, np.negative, np.zeros((3, 1)), 0.1, 2),
    "GibbsMeasure.sample": lambda **seed: olkcore.GibbsMeasure().fit(X[:1] ** 2).sample(50, **seed),
    "GibbsRegressor.sample": lambda **seed: build("GibbsRegressor").fit(X, Y).sample(2, **seed),
}


@pytest.mark.parametrize("name", SEEDED)
@pytest.mark.parametrize(
    "make_seed",
    [
        int,
        np.uint8,
        lambda seed: 2**32 - 1 - seed,
        np.random.RandomState,
        lambda seed: np.random.RandomState(np.random.PCG64(seed)),
        np.random.default_rng,
    ],
    ids=["int", "uint8", "largest", "RandomState", "RandomState-PCG64", "Generator"],
)
def test_a_seed_of_any_kind_decides_the_result(name, make_seed):
    first, again, other = (SEEDED[name](random_state=make_seed(seed)) for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("name", SEEDED)
def test_a_numpy_integer_is_the_same_seed_as_a_plain_one(name):
    assert_array_equal(SEEDED[name](random_state=np.int64(7)), SEEDED[name](random_state=7))


@pytest.mark.parametrize("name", SEEDED)
@pytest.mark.parametrize("seed", [None, np.random], ids=["None", "np.random"])
def test_without_a_seed_the_result_varies(name, seed):
    assert not np.array_equal(SEEDED[name](random_state=seed), SEEDED[name](random_state=seed))


@pytest.mark.parametrize("name", SEEDED)
@pytest.mark.parametrize("seed", ["bad", -1, 1.5, np.nan, {}], ids=repr)
def test_a_bad_seed_is_named(name, seed):
    with pytest.raises(ValueError, match=f"random_state must be .*, not {re.escape(repr(seed))}"):
        SEEDED[name](random_state=seed)


@pytest.mark.parametrize("seed", [2**70, [1, 2], np.random.SeedSequence(3)], ids=type)
def test_the_toy_problems_also_take_the_seeds_of_numpy(seed):
    expected, _ = datasets.make_spirals(9, random_state=np.random.default_rng(seed))
    assert_array_equal(datasets.make_spirals(9, random_state=seed)[0], expected)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("rows", [X, FRAME, sparse.csr_array(X)], ids=["array", "frame", "sparse"])
def test_the_setting_for_pandas_output_changes_no_number(name, rows):
    expected = LEARNERS[name](rows, Y)
    with sklearn.config_context(transform_output="pandas"):
        assert_array_equal(LEARNERS[name](rows, Y), expected)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pipeline_can_pass_frames(name):
    plain = make_pipeline(MaxAbsScaler(), build(name)).fit(X, Y)
    framed = make_pipeline(MaxAbsScaler(), build(name)).set_output(transform="pandas")
    framed.fit(FRAME, pd.Series(Y, index=FRAME.index))
    assert framed[-1].feature_names_in_.tolist() == list("abcd")
    assert_allclose(answer(framed, FRAME), answer(plain, X), atol=1e-9)


def test_features_as_a_frame_keep_the_index():
    features = build("FourierFeatures").set_output(transform="pandas").fit_transform(FRAME)
    assert features.index.equals(FRAME.index)
    assert features.columns[-1] == "fourierfeatures15"


TIMESTAMP = np.array([0, 0, 0, 1.7e9])
STORED = {
    "centred": X,
    "timestamp": X + TIMESTAMP,
    "timestamp or zero": X + TIMESTAMP * (X != 0),
}


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("case", STORED)
@pytest.mark.parametrize("store", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_sparse_input_gives_the_dense_answer(name, case, store):
    expected = LEARNERS[name](STORED[case], Y, gamma=0.25)
    found = LEARNERS[name](store(STORED[case]), Y, gamma=0.25)
    assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("omitted", [0.0, 1.0, np.nan])
def test_a_sparse_frame_gives_the_dense_answer_whatever_it_omits(name, omitted):
    frame = FRAME + np.nan_to_num(omitted)
    found = LEARNERS[name](frame.astype(pd.SparseDtype(float, omitted)), Y)
    assert_allclose(found, LEARNERS[name](frame, Y), atol=1e-5)


def test_a_gap_in_a_sparse_frame_is_not_read_as_zero():
    frame = pd.DataFrame({"a": [1, np.nan]}, dtype="Sparse[float]")
    with pytest.raises(ValueError, match="NaN in row 1, column 'a'"):
        olkcore.PAClassifier().fit(frame, [0, 1])


DAYS = pd.date_range("2024-01-01", periods=len(X))
BAD_COLUMNS = {
    "text": ["Ayr"] * len(X),
    "categories": pd.Categorical(["Ayr"] * len(X)),
    "timestamps": DAYS,
    "time zone": DAYS.tz_localize("UTC"),
    "durations": DAYS - DAYS[0],
    "periods": DAYS.to_period("D"),
    "dates": [datetime.date(2024, 1, 1)] * len(X),
    "lists": [[1, 2]] * len(X),
    "dictionaries": [{}] * len(X),
    "complex": np.full(len(X), 1j),
    "too large": np.full(len(X), 10**400),
    "NA": np.full(len(X), pd.NA),
    "infinity": np.full(len(X), np.inf),
}


def frame_with(column):
    return FRAME.assign(joined=pd.Series(column, FRAME.index, getattr(column, "dtype", object)))


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("kind", BAD_COLUMNS)
def test_a_bad_column_is_named_in_learning(name, kind):
    with pytest.raises(ValueError, match="in row 0, column 'joined'"):
        LEARNERS[name](frame_with(BAD_COLUMNS[kind]), Y)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_bad_column_is_named_in_predicting(name):
    model = build(name).fit(FRAME.assign(joined=1.0), Y)
    for column in BAD_COLUMNS.values():
        with pytest.raises(ValueError, match="in row 0, column 'joined'"):
            answer(model, frame_with(column))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": [None, Decimal(1)], "b": ["2", "two"]}, "X has 'two' in row 1, column 'b'"),
        ({"a": [True, False], "b": [1j, 2]}, "1j in row 0, column 'b'"),
        ({"day": [DAYS[0], pd.NaT]}, "column 'day'"),
        ({1990: [1, 2], 2000: [3, np.inf], 2005: [5, 6]}, "infinity in row 1, column 2000"),
    ],
)
def test_the_value_at_fault_is_found_even_if_pandas_would_cast_it(columns, message):
    with pytest.raises(ValueError, match=message):
        olkcore.PAClassifier().fit(pd.DataFrame(columns), [0, 1])


@pytest.mark.parametrize("values", [["1", "Ayr"], [1, np.inf]])
def test_a_bad_column_of_an_arrow_table_is_named(values):
    table = pytest.importorskip("pyarrow").table({"a": [1, 2], "b": values})
    with pytest.raises(ValueError, match="in row 1, column 'b'"):
        olkcore.PAClassifier().fit(table, [0, 1])


def test_numbers_of_any_type_are_still_read():
    columns = {
        "a": ["1", "0"],
        "b": [Decimal(2), 0],
        "c": pd.Categorical([3, 0]),
        "d": [True, False],
    }
    model = olkcore.PAClassifier(fit_intercept=False).fit(pd.DataFrame(columns), [1, 0])
    assert_allclose(model.coef_, np.array([[1, 2, 3, 1]]) / 15)
