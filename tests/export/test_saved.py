import json
import os
import pickle
from datetime import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import KFold

from cartlit import CARTClassifier, CARTRegressor, load
from cartlit.display import plot_partition
from cartlit.export.document import checksum, packed
from tests.export.models import awkward_table, chain, example_models, round_trip

FORMAT_1 = Path(__file__).parent / "format_1"
NAMES = ["classifier", "regressor", "learned"]
NEW_ROWS = awkward_table(40, seed=1)[0]
pytestmark = pytest.mark.filterwarnings("ignore:The tree is a single leaf")


@pytest.mark.parametrize("name", NAMES)
def test_everything_survives(name, tmp_path):
    model = example_models()[name]
    for copy in (round_trip(model, tmp_path, True), pickle.loads(pickle.dumps(model))):
        assert copy.get_params() == model.get_params()
        for table in ("node_table", "split_table", "pruning_table"):
            pd.testing.assert_frame_equal(
                getattr(copy, table)(), getattr(model, table)()
            )
        pd.testing.assert_frame_equal(copy.explain(NEW_ROWS), model.explain(NEW_ROWS))
        assert copy.pruned(alpha=0).to_text() == model.pruned(alpha=0).to_text()


@pytest.mark.parametrize(
    "parameters",
    [
        {"costs": pd.DataFrame([[0, 2], [1, 0]], [1, 0], [1, 0])},
        {"costs": np.array([[0, 2.5], [1, 0]]), "priors": {0: 1, 1: 3}},
        {"class_weight": {1: np.float32(2)}, "categorical_features": np.array([0])},
        {"cv": [(np.arange(20), list(range(20, 40)))]},
        {"cv": 3, "max_features": 0.5, "random_state": np.int64(4)},
    ],
)
def test_a_loaded_model_refits_alike(parameters, tmp_path):
    rng = np.random.default_rng(0)
    X, y = rng.integers(5, size=(40, 2)), rng.integers(2, size=40)
    model = CARTClassifier(prune="min", **parameters).fit(X, y)
    refitted = clone(round_trip(model, tmp_path)).fit(X, y)
    assert refitted.pruning_table().equals(model.pruning_table())


@pytest.mark.parametrize(
    "values",
    [
        np.array([True, False]),
        np.array([2**62 + 1, 2**62 + 2]),
        np.array(["01", "1"]),
        np.array([-1.0, 3.0]),
        pd.to_datetime(["2020-01-01 00:00", "2021-01-01 10:30"]).to_numpy(),
        pd.to_timedelta([1, 90], "min").to_numpy(),
    ],
    ids=lambda values: str(values.dtype),
)
def test_levels_and_classes_keep_their_types(values, tmp_path):
    X = pd.DataFrame({"x": pd.Categorical(values)})
    predicted = round_trip(CARTClassifier().fit(X, values), tmp_path).predict(X)
    np.testing.assert_array_equal(predicted, values, strict=True)


@pytest.mark.parametrize("nominal", [None, ["at"]])
def test_times_of_day_survive(nominal, tmp_path):
    X = pd.DataFrame({"at": [time(0), time(9, 30), time(23, 59, 59, 999_999)]})
    model = CARTRegressor(categorical_features=nominal).fit(X, [0, 1, 2])
    loaded = round_trip(model, tmp_path)
    assert loaded.predict(X).tolist() == [0, 1, 2]
    assert loaded.to_text() == model.to_text()


@pytest.mark.parametrize(
    ("name", "value"), [("cv", KFold(3)), ("random_state", np.random.RandomState(0))]
)
@pytest.mark.filterwarnings("error:The parameter")
def test_a_splitter_or_random_state_is_needed_again_to_refit(name, value, tmp_path):
    X, y = awkward_table(60)
    model = CARTRegressor(**{name: value}).fit(X, y)
    with pytest.warns(UserWarning, match=f"{name!r} is left out"):
        loaded = round_trip(model, tmp_path)
    loaded = round_trip(loaded, tmp_path)  # which loses nothing, so does not warn
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
    assert loaded.pruned(n_leaves=1).get_n_leaves() == 1
    with pytest.raises(ValueError, match=f"{name}.* not saved; set it again"):
        loaded.fit(X, y)


def test_a_tree_5000_deep(tmp_path):
    model, X = chain(5000)
    assert model.get_depth() == 5000
    for copy in (round_trip(model, tmp_path), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.apply(X), model.apply(X))
    assert len(model.to_text().splitlines()) == 10_002
    assert model.to_rules().count("if ") >= 5001
    assert model.to_dot().count("->") == 10_000


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    old, new = (CARTRegressor().fit([[0]], [value]) for value in (1, 2))
    old.save(tmp_path / "model.json")

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        new.save(tmp_path / "model.json")
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]
    assert load(tmp_path / "model.json").predict([[0]]) == 1


def load_text(text, folder):
    (folder / "model.json").write_text(text, "utf-8")
    return load(folder / "model.json")


def document(name):
    return json.loads((FORMAT_1 / f"{name}.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """The example models in each format."""
    paths = [FORMAT_1 / f"{name}.json" for name in NAMES]
    for name, model in example_models().items():
        paths.append(tmp_path_factory.mktemp(name) / "model.json")
        model.pruned(n_leaves=5).save(paths[-1])
    return [path.read_text("utf-8") for path in paths]


def signed(content):
    """As a careful forger would, so that the checks behind the checksum are reached."""
    return json.dumps(content | {"sha256": checksum(packed(content["model"]))})


def test_reformatting_is_no_edit(tmp_path):
    text = json.dumps(document("classifier"), indent=2, sort_keys=True)
    assert load_text("\ufeff" + text, tmp_path).get_n_leaves() > 1


def test_damage_is_named(tmp_path):
    content = document("regressor")
    text = json.dumps(content)
    for damaged, message in [
        (text[: len(text) // 2], "cut short"),
        ("[1, 2]", "not a cartlit model"),
        (json.dumps(content | {"version": 4}), "Upgrade cartlit"),
        (text.replace("middle", "medium"), "edited or damaged"),
    ]:
        with pytest.raises(ValueError, match=message):
            load_text(damaged, tmp_path)
    content["model"]["tree"]["nodes"]["depth"][2] = (
        0  # a child that is its own ancestor
    )
    with pytest.raises(ValueError, match="not those of a binary tree"):
        load_text(signed(content), tmp_path)


@settings(max_examples=500)
@given(st.randoms(use_true_random=True))
@pytest.mark.filterwarnings("ignore")
def test_a_mutated_file_is_refused_or_works(tmp_path_factory, texts, rng):
    content = json.loads(rng.choice(texts))
    holder, key = content, "model"
    if rng.random() < 0.7:
        holder = content["model"]
        key = rng.choice(
            [key for key in ("tree", "subtrees", "unmatched") if key in holder]
        )
    while holder[key] and isinstance(holder[key], dict | list) and rng.random() < 0.93:
        holder = holder[key]
        key = rng.choice(
            list(holder) if isinstance(holder, dict) else range(len(holder))
        )
    holder[key] = rng.choice(
        [0, 1, 2, 3, 7, -1, 0.5, 2**31, 1e308, "x", None, [], {}, [1]]
    )
    if rng.random() < 0.15 and key != "model":
        del holder[key]
    try:
        model = load_text(signed(content), tmp_path_factory.getbasetemp())
    except ValueError as error:
        assert "Cannot load" in str(error)
    else:
        table = np.random.default_rng(0).choice([0, 1, 2, np.nan], (30, 8))
        assert model.fitted_.end_nodes(table).max() < len(model.tree_.nodes)
        assert model.pruned(n_leaves=2).get_n_leaves() <= 2
        assert model.to_text() and model.to_rules()


def test_a_column_whose_levels_were_not_saved_is_not_plotted(tmp_path):
    X = pd.DataFrame({"shop": list("abab"), "size": [1, 2, 8, 9]})
    CARTClassifier(max_surrogates=0).fit(X, [0, 0, 1, 1]).save(tmp_path / "tree.json")
    loaded = load(tmp_path / "tree.json")
    assert plot_partition(loaded).get_xlabel() == "size"
    with pytest.raises(ValueError, match="no levels of 'shop'.*grown=True"):
        plot_partition(loaded, columns="shop")
