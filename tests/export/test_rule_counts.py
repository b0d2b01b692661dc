"""A rule's rows are those that its conditions select plus those in its suffix."""

import re

import numpy as np
import pandas as pd
import pytest

from cartlit import CARTClassifier, CARTForestRegressor, CARTRegressor
from cartlit.widgets import BuilderState
from tests.export.models import round_trip

pytestmark = pytest.mark.filterwarnings("ignore:.*leaves got no rows")


def make_table(seed, row_count=240, missing_fraction=0.15):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=row_count)
    noisy = hidden + rng.normal(size=(4, row_count))
    X = pd.DataFrame(
        {
            "u": noisy[0].round(1),
            "v": noisy[1].round(1),
            "flag": 1.0 * (noisy[2] > 0),
            "shop": np.array(list("abcdef"))[np.digitize(noisy[3], range(-2, 3))],
        }
    )
    is_missing = rng.random(X.shape) < missing_fraction
    is_missing[is_missing.all(axis=1), 0] = False
    return X.mask(is_missing), hidden


def evaluate_clause(X, clause):
    """Return a printed clause's column, and which rows satisfy it."""
    accepts_missing = clause.endswith(" or missing)")
    clause = clause.removesuffix(" or missing)").removeprefix("(")
    name = re.search("|".join(X), clause)[0]
    if " is " in clause:
        selected = X[name].isna() == clause.endswith("missing")
    elif " in " in clause:
        selected = X[name].isin(re.search(r"\{(.*)\}", clause)[1].split(", "))
    else:
        selected = X.eval(clause.replace(" = ", " == "))
    return name, (selected | (X[name].isna() & accepts_missing)).to_numpy()


def check_rules(model, X, frequency=None):
    """Compare every rule with `apply`, and return the suffixes."""
    frequency = np.ones(len(X), int) if frequency is None else frequency
    end_nodes, table, suffixes = model.apply(X), model.rule_table(), []
    for node, row in table.iterrows():
        assert f"{node}) if {row['rule']} then " in model.to_rules()
        premise, _, suffix = row["rule"].partition(" [plus ")
        clauses = dict(evaluate_clause(X, each) for each in premise.split(" and "))
        selected = np.all(list(clauses.values()), axis=0)
        assert (end_nodes[selected] == node).all()
        unmatched = (end_nodes == node) & ~selected & (frequency > 0)
        count = int(suffix.split()[0]) if suffix else 0
        assert frequency[selected].sum() + count == row["rows"]
        assert bool(suffix) == unmatched.any()
        expected = {
            name for name, holds in clauses.items() if not holds[unmatched].all()
        }
        assert set(suffix.strip("]").replace(",", "").split()) & set(X) == expected
        suffixes.append(suffix)
    return "".join(suffixes)


def test_suffix_counts_rows_sent_in_the_default_direction():
    x = np.r_[np.arange(100.0), np.full(80, np.nan)]
    model = CARTClassifier(max_depth=1).fit(pd.DataFrame({"x": x, "z": 1.0}), ~(x > 69))
    assert model.rule_table()["rule"].to_dict() == {
        1: "x <= 69.5 [plus 80 rows with x missing]",
        2: "x > 69.5",
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"max_surrogates": 0},
        {"missing": "learned"},
        {"missing": "stop", "max_surrogates": 1},
    ],
    ids=str,
)
def test_rules_account_for_all_rows(parameters, seed, tmp_path):
    X, y = make_table(seed)
    frequency = np.arange(len(X)) % 3
    model = CARTRegressor(max_depth=5, **parameters).fit(X, y, frequency=frequency)
    suffixes = check_rules(model, X, frequency)
    assert bool(suffixes) == (model.missing != "learned")

    smaller = model.pruned(n_leaves=9)
    loaded = round_trip(smaller, tmp_path)
    assert loaded.to_rules() == smaller.to_rules()
    check_rules(loaded, X, frequency)
    check_rules(loaded.pruned(n_leaves=4), X, frequency)
    assert round_trip(smaller, tmp_path, grown=True).pruned(alpha=0).to_rules() == (
        model.pruned(alpha=0).to_rules()
    )

    X_new, y_new = make_table(seed + 10)
    refitted = model.refitted(X_new, y_new)
    check_rules(refitted, X_new)
    check_rules(refitted.pruned(n_leaves=6), X_new)


def test_refitted_rule_counts_categories_unseen_at_its_node():
    X = pd.DataFrame({"u": [0, 0, 0, 1], "shop": list("aabc")})
    model = CARTRegressor(prune=None, max_surrogates=0).fit(X, [0, 0, 1, 9])
    rules = model.refitted(X.assign(u=0), [0, 0, 1, 9]).rule_table()["rule"]
    assert (
        rules[2] == "u = 0 and shop in {a} [plus 1 row with an unseen category of shop]"
    )


def test_complete_rows_have_no_suffix():
    X, y = make_table(0, missing_fraction=0)
    model = CARTRegressor(max_depth=4).fit(X, y)
    assert check_rules(model, X) == ""
    X_new, y_new = make_table(1)
    assert "missing" in check_rules(model.refitted(X_new, y_new), X_new)


def test_edited_tree_accounts_for_all_rows():
    X, y = make_table(0)
    builder = BuilderState(X, y, held_out=None)
    builder.split(0, "u", threshold=-1)
    builder.grow(levels=3, node=1)
    builder.move_cut(0, 1.5)
    assert "missing" in check_rules(builder.model, X)


def test_forest_tree_mentions_missing_values_without_a_count():
    for missing_fraction in (0, 0.15):
        X, y = make_table(0, missing_fraction=missing_fraction)
        (tree,) = CARTForestRegressor(1, max_depth=3).fit(X, y).estimators_
        end_nodes = tree.apply(X)
        for node, rule in tree.rule_table()["rule"].items():
            premise, _, suffix = rule.partition(" [plus any rows routed here")
            columns = [name for name in X if name in premise.split()]
            if X.loc[end_nodes == node, columns].isna().any(axis=None):
                assert suffix == " with missing values]"
            assert missing_fraction or not suffix
