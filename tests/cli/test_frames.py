"""A model passes between the command and a data frame in either direction."""

import numpy as np
import pandas as pd
import pytest

from olkcore import PAClassifier, load, read_table, save

pytestmark = pytest.mark.filterwarnings("ignore:.*(has gaps|to hold dates|is hashed as)")


@pytest.fixture
def frame(olk):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "town": random.choice(["Ayr", "Köln", None], 80),
            "size": random.normal(size=80),
            "plan": random.choice([1, 2, np.nan], 80),
            "joined": random.choice(pd.date_range("2024-01-01", periods=8), 80),
        }
    )
    frame["y"] = np.where(frame["joined"] > "2024-01-04", "new", "old")
    frame.to_csv("all.csv", index=False)
    return frame


@pytest.mark.parametrize("kind", ["auto", "pa", "gibbs --set n_components=64"])
def test_a_model_of_the_file_predicts_the_frame(kind, frame, olk, table):
    olk(f"fit all.csv --model {kind} --text plan -o m.olk")
    model = load("m.olk")
    X, _ = read_table(frame.drop(columns="y"), like=model.encoding_)
    expected = [row["prediction"] for row in table("predict m.olk all.csv")]
    assert model.predict(X).tolist() == expected


def test_a_model_of_the_frame_predicts_the_file(frame, table):
    rows = read_table(frame, "y", prepare="scaled", text="plan")
    model = PAClassifier().fit(*rows)
    model.encoding_ = rows.encoding
    save(model, "m.olk")
    predicted = [row["prediction"] for row in table("predict m.olk all.csv")]
    assert predicted == model.predict(rows.X).tolist()
    assert np.mean(predicted == frame["y"]) > 0.8
