"""The classification tree."""

from typing import Any

import numpy as np

from cartlit.core.criteria.criterion import Criterion
from cartlit.estimators.base import BaseCART
from cartlit.estimators.scoring import Classifying


class CARTClassifier(Classifying, BaseCART):
    """A classification tree that takes a table as it comes, with text and gaps.

    Parameters
    ----------
    criterion : {"gini", "entropy", "log_loss", "twoing", "ordered_twoing"} or Criterion
        How a split is scored. Ordered Twoing needs numbers or an ordered categorical
        as the target.
    max_depth : int, optional
        The most splits on any path.
    min_samples_split, min_samples_leaf : int or float
        The fewest rows in a node that is split, and on each side of a split among the
        rows that have its column. A float is a share of all rows. None is one row, or
        "auto" when `prune="auto"` cross-validates. `min_samples_leaf="auto"` is two
        rows, five from 10,000 rows and ten from 100,000; up to ten for a heavy-tailed
        target; and up to twenty for counts and lifetimes.
    min_weight_fraction_leaf : float
        The least share of the total weight on each side of a split.
    min_impurity_decrease : float
        The least improvement, per unit of total weight, that a split must make.
    min_impurity : float
        A node this pure is a leaf.
    max_leaf_nodes : int, optional
        Grow best first, up to this many leaves.
    max_features : int, float, "sqrt" or "log2", optional
        Search only this many columns at each node, drawn from those that vary in it.
    monotonic_cst : mapping or sequence, optional
        1 for a column with which the prediction may only rise, -1 for one with which
        it may only fall, and 0 or nothing for the rest, as in `{"income": 1}`. With two
        classes, the prediction is the probability of `classes_[1]`.
    class_weight : mapping or "balanced", optional
        Multiplies the weights of each class. An error together with `priors`.
    priors : "equal", mapping or sequence, optional
        The classes' shares in the population; by default, their weighted shares in `y`.
    costs : mapping, matrix or DataFrame, optional
        `{(true, predicted): cost}`, where other errors cost 1, or a matrix with the
        truth in rows. Predictions minimise expected cost; probabilities ignore it.
    cost_method : {"altered_priors", "symmetric_gini"}
        How costs act on the choice of split.
    categorical_features : list of names or positions, or "from_dtype", optional
        Columns to treat as nominal, besides text and unordered categoricals.
        "from_dtype" adds none, and so equals the default.
    missing : {"surrogate", "stop", "learned"}
        A row that lacks a split's column follows its surrogates, and then the heavier
        side, or with "stop" stays at that node. "learned" tries the gaps on each side,
        and "is missing" as a split, and uses surrogates where a node saw no gap.
    max_surrogates, max_competitors : int
        How many surrogate and runner-up splits each node keeps.
    surrogate_rows : {"primary", "both"}
        Count a surrogate's agreement among the rows that have the primary column, or
        among those that have both columns.
    discount_levels : bool
        Give a column of over 12 levels no credit for luck, as a split or a surrogate.
        False takes every gain at face value, as Breiman and rpart do.
    prune : {"auto", "1se", "min", None}
        "auto" chooses the size by cross-validation, unless `ccp_alpha` is set. Without
        an explicit `cv`, it keeps the whole tree if `max_depth`, `max_leaf_nodes` or
        `max_features` is set, or there are under 20 rows. "1se" and "min" are Breiman's
        rules: the smallest subtree within one standard error of the best, or the best
        itself. None or False keeps the whole tree.
    ccp_alpha : float, optional
        Prune at this cost per leaf; 0 removes the splits that save no risk. An error
        together with "1se" or "min".
    prune_risk : {"auto", "cost", "impurity", "discounted"}
        Judge subtrees by misclassification cost, or by impurity, which suits
        probabilities and rare classes and ignores `costs`. "discounted" is impurity,
        with each split's saving less a charge for luck. "auto" is that when
        `prune="auto"` cross-validates without `costs`, and otherwise "cost".
    shrinkage : float or "cv", optional
        Divide each node's step from its parent by 1 + shrinkage / the parent's rows.
        "cv" chooses it by cross-validation, with the size; see `shrinkage_`.
    cv : int, splitter or list of (train, test) indices, optional
        The folds. A number shuffles, stratifies, and keeps `groups` and duplicate rows
        whole. None is ten folds for "1se" and "min". Otherwise it is three from 2,000
        rows, and five below that, repeated up to four times in a small table.
    n_jobs : int, optional
        Threads for a tree and jobs for the folds, as in joblib; -1 uses every core.
    random_state : int, RandomState or None
        Seeds the folds and `max_features`. Nothing else is random.
    verbose : int
        Show progress bars.

    Examples
    --------
    >>> from cartlit import CARTClassifier
    >>> X = [["red", 1.0], ["red", 2.0], ["blue", 1.0], ["green", None]]
    >>> model = CARTClassifier().fit(X, ["yes", "yes", "no", "no"])
    >>> model.predict([["red", None]]).tolist()
    ['yes']
    """

    def __init__(
        self,
        *,
        criterion: str | Criterion = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float | str | None = None,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        min_impurity: float = 0.0,
        max_leaf_nodes: int | None = None,
        max_features: float | str | None = None,
        monotonic_cst: Any = None,
        class_weight: Any = None,
        priors: Any = None,
        costs: Any = None,
        cost_method: str = "altered_priors",
        categorical_features: Any = None,
        missing: str = "surrogate",
        max_surrogates: int = 5,
        max_competitors: int = 0,
        surrogate_rows: str = "primary",
        discount_levels: bool = True,
        prune: str | bool | None = "auto",
        ccp_alpha: float | None = None,
        prune_risk: str = "auto",
        shrinkage: float | str | None = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _predicted_classes(self, X: Any) -> np.ndarray:
        return self.fitted_.predicted_classes[self.apply(X)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's class probabilities, which use priors and never costs."""
        return self.fitted_.probabilities_at(self.apply(X))
