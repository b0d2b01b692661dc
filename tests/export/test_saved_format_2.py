"""The files in format_2 were saved by a release that wrote it. Never rewrite them."""

import json
from pathlib import Path

import numpy as np
import pytest

from cartlit import CARTSurvival, load
from tests.export.models import awkward_table, round_trip

FORMAT_2 = Path(__file__).parent / "format_2"
EXPECTED = json.loads((FORMAT_2 / "expected.json").read_text("utf-8"))
NEW_ROWS = awkward_table(12, seed=1)[0]
SURVIVAL_MODELS = ["survival", "survival_grown"]


def load_and_resave(name, directory):
    """Return the migrated model, and its copy through the current format."""
    path = FORMAT_2 / f"{name}.json"
    assert json.loads(path.read_text("utf-8"))["version"] == 2
    model = load(path)
    model.save(directory / "model.json", **{} if "forest" in name else {"grown": True})
    return model, load(directory / "model.json")


@pytest.mark.parametrize("name", EXPECTED)
def test_migrated_model_predicts_and_prunes_as_before(name, tmp_path):
    expected = EXPECTED[name]
    for model in load_and_resave(name, tmp_path):
        assert type(model).__name__ == expected["type"]
        predict = getattr(model, "predict_proba", model.predict)
        np.testing.assert_allclose(predict(NEW_ROWS), expected["predictions"], 1e-12)
        if "forest" not in name:
            assert model.pruning_table()["alpha"].tolist() == expected["alphas"]
            pruned_nodes = model.pruned(n_leaves=2).apply(NEW_ROWS)
            assert pruned_nodes.tolist() == expected["pruned_nodes"]


@pytest.mark.parametrize("name", SURVIVAL_MODELS)
def test_migrated_survival_curves_are_unchanged(name, tmp_path):
    for model in load_and_resave(name, tmp_path):
        # The last line is a note, whose wording is no part of the model.
        expected_lines = EXPECTED[name]["text"].splitlines()
        assert model.to_text().splitlines()[:-1] == expected_lines[:-1]
        for leaf_count, expected in EXPECTED[name]["curves"].items():
            pruned = model.pruned(n_leaves=int(leaf_count))
            curves = pruned.predict_survival(NEW_ROWS[:4], [0, 0.2, 0.5, 1, 2, 5, 100])
            np.testing.assert_allclose(curves, expected, atol=1e-11)


@pytest.mark.parametrize("name", SURVIVAL_MODELS)
def test_migration_drops_censoring_times(name, tmp_path):
    load_and_resave(name, tmp_path)
    times = np.exp(-awkward_table(120)[1]).round(3)
    saved = json.loads((tmp_path / "model.json").read_text("utf-8"))["model"]
    assert set(saved["times"]) == {0, *times[np.arange(120) % 3 > 0]}


def test_migrated_rules_mention_uncounted_rows():
    rules = load(FORMAT_2 / "regressor.json").rule_table()["rule"]
    assert rules.str.endswith("[plus any rows routed here with missing values]").all()


@pytest.mark.parametrize("grown", [False, True])
def test_survival_file_has_no_censoring_time(grown, tmp_path):
    X, hidden = awkward_table(300)
    times, is_event = np.exp(-hidden), np.arange(300) % 2 == 0
    is_event[[times.argmin(), times.argmax()]] = False
    model = CARTSurvival(max_depth=3).fit(X, np.c_[times, is_event])
    loaded, numbers = round_trip(model, tmp_path, grown), set()
    text = (tmp_path / "model.json").read_text("utf-8")
    json.loads(text, parse_float=lambda number: numbers.add(float(number)))
    assert numbers & set(times) == set(times[is_event])
    np.testing.assert_array_equal(
        loaded.predict_survival(X, times), model.predict_survival(X, times)
    )
