"""What the classifier and the regressor have in common."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.utils import Bunch

from cartlit.core.explain.importance import primary_importance
from cartlit.core.selection.pruning import step_at
from cartlit.core.tree.routing import paths_to
from cartlit.estimators.diagnostics import warn_if_single_leaf
from cartlit.estimators.fitting import at_step, fit_model
from cartlit.estimators.judging import JudgingMixin
from cartlit.estimators.parameters import has_default_leaf_size
from cartlit.estimators.reasons import TreeReasonsMixin
from cartlit.estimators.shipping import ShippingMixin
from cartlit.estimators.showing import ShowingMixin
from cartlit.estimators.training import prepare
from cartlit.exceptions import EmptyLeafWarning, warn
from cartlit.model.refitting import refitted
from cartlit.model.values import check_whole, is_number, is_whole
from cartlit.tables.new_data import check_exposure


class BaseCART(JudgingMixin, ShowingMixin, ShippingMixin, TreeReasonsMixin):
    """A tree that can be fitted, pruned and asked where rows go."""

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        frequency: Any = None,
        groups: Any = None,
    ) -> Self:
        """Grow the tree, and prune it as `prune` says.

        A fit that ends at the root warns, and says why. One that fails leaves the model
        as it was.

        Parameters
        ----------
        X : table
            A pandas, Polars or Arrow table, an array, or a list of rows. Text, dates
            and gaps need no preparation.
        y : array-like
            The target. Rows without one are dropped, with a warning.
        sample_weight : array-like, optional
            Each row's influence. Only the ratios matter.
        frequency : array-like, optional
            How many copies of each row there are. The result is that of the table with
            each row repeated so often.
        groups : array-like, optional
            Rows of one group stay in one fold. Without it, rows that look like
            duplicates do; rows of different groups are never taken for duplicates.
        """
        return self._fit(X, y, groups, sample_weight, frequency)

    def _fit(
        self,
        X: Any,
        y: Any,
        groups: Any,
        sample_weight: Any,
        frequency: Any,
        exposure: Any = None,
    ) -> Self:
        training = prepare(self, X, y, sample_weight, frequency, exposure, groups)
        fitted = fit_model(self, training)
        warn_if_single_leaf(fitted, training)
        self._fitted = fitted
        return self

    @property
    def ccp_alpha_(self) -> float:
        """The `alpha` of the subtree in use in `pruning_table()`; 0 if unpruned."""
        fitted = self.fitted_
        step = -1 if fitted.step is None else fitted.step
        return float(fitted.sequence.alphas[step])

    @property
    def shrinkage_(self) -> float:
        """The shrinkage in use, which is 0 if there is none."""
        return self.fitted_.shrinkage

    def apply(self, X: Any) -> np.ndarray:
        """Return the node in which each row ends; nodes are numbered in preorder.

        That is a leaf, unless `missing="stop"` leaves the row at an inner node.
        """
        table = self._encode(X)
        return self._fitted.end_nodes(table, self._threads_for(len(table)))

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's class of least expected cost, or what its leaf estimates.

        That is a mean, a median, a rate per unit of exposure, or a relative risk.
        """
        return self.fitted_.predictions.take(self.apply(X), axis=0)

    def decision_path(self, X: Any) -> csr_matrix:
        """Return a sparse matrix of rows by nodes, with a 1 for each node visited."""
        ends, tree = self.apply(X), self.tree_
        starts, steps = paths_to(tree, ends)
        # Filled in afterwards, as the constructor would check and copy the indices.
        visits = csr_matrix((len(ends), len(tree.nodes)), dtype=np.int64)
        visits.data, visits.indices, visits.indptr = np.ones_like(steps), steps, starts
        return visits

    def get_depth(self) -> int:
        """Return the number of splits on the longest path."""
        return int(self.tree_.nodes["depth"].max())

    def get_n_leaves(self) -> int:
        """Return the number of leaves."""
        return (len(self.tree_.nodes) + 1) // 2

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the improvement made by primary splits."""
        totals = primary_importance(self.tree_, self.n_features_in_)
        return totals / totals.sum() if totals.any() else totals

    def pruning_table(self) -> pd.DataFrame:
        """Return the nested subtrees of the grown tree, root first.

        A subtree is the best from its `alpha` up to that of the row above; `cp` is
        `alpha` over the root's `risk`. Cross-validation adds `cv_risk` and its standard
        error `cv_se`. Risks are per unit of weight. Unless subtrees are judged by cost,
        a classifier's `cv_risk` is the Brier score, under entropy too. By default
        `alpha` is the price of a leaf beyond the charge for luck, which a bare
        `ccp_alpha` does not make: take a row with `pruned`, whose parameters refit it.
        """
        fitted = self.fitted_
        alphas, n_leaves, risks, _ = fitted.sequence
        table = {
            "alpha": alphas,
            "cp": alphas / risks[0] if risks[0] > 0 else alphas,
            "n_leaves": n_leaves,
            "risk": risks,
        }
        if fitted.cv_risks is not None and fitted.cv_ses is not None:
            table |= {"cv_risk": fitted.cv_risks, "cv_se": fitted.cv_ses}
        return pd.DataFrame(table)

    def pruned(
        self,
        price: float | None = None,
        /,
        n_leaves: int | None = None,
        *,
        alpha: float | None = None,
    ) -> Self:
        """Return a new model with another row of `pruning_table()`, without a refit.

        Give the `alpha` to prune at, or `n_leaves` for the largest subtree that has at
        most so many. It may be larger than this model's, unless that was loaded from a
        file saved without `grown=True`. An unnamed number is `alpha`, unless it is a
        positive integer, which could be either.
        """
        fitted, sequence = self.fitted_, self.fitted_.sequence
        if is_whole(price, 1):
            raise ValueError(
                f"pruned({price}) could mean a size or a price. Write "
                f"pruned(n_leaves={price}) or pruned(alpha={price})."
            )
        if sum(each is not None for each in (price, alpha, n_leaves)) != 1:
            raise ValueError("Give exactly one of alpha and n_leaves.")
        alpha = price if alpha is None else alpha
        if alpha is None:
            check_whole("n_leaves", n_leaves, 1)
            alpha = float(sequence.alphas[sequence.n_leaves <= n_leaves][-1])
        elif not is_number(alpha):
            raise ValueError(f"alpha must be a number of at least 0, not {alpha!r}.")
        step, n_held = step_at(sequence, alpha), (len(fitted.grown.nodes) + 1) // 2
        if sequence.n_leaves[step] > n_held:
            raise ValueError(
                f"That subtree has {sequence.n_leaves[step]} leaves, and this model "
                f"was saved with only the {n_held} in use. Refit it, or save the "
                "original with grown=True, which keeps the pruned branches."
            )
        model = self._unpruned_clone().set_params(ccp_alpha=alpha)
        # What the fit settled is written out, so that a refit gives the same tree.
        if fitted.risk.discounts_luck:
            model.set_params(prune_risk="discounted")
        if has_default_leaf_size(self, fitted.grown.nodes["count"][0]):
            model.set_params(min_samples_leaf="auto")
        model.set_params(shrinkage=fitted.shrinkage or None)
        model._fitted = at_step(fitted, step)
        return model

    def refitted(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        frequency: Any = None,
        exposure: Any = None,
    ) -> Self:
        """Return a new model with the same splits, whose nodes these rows estimate.

        The rows are read as in `fit`, under the same priors, costs, constraints and
        shrinkage. A node that gets none takes its parent's value, with a warning, and
        is `inherited` in `node_table()`. The pruning table is made afresh from these
        rows, with no larger subtrees and no cross-validation. `split_table` and the
        importances still describe the rows that chose the splits.
        """
        fitted, model = self.fitted_, type(self)(**self.get_params(False))
        check_exposure(fitted.target, exposure)
        # Folds and seeds play no part, and a loaded model may lack them.
        reader = self._unpruned_clone().set_params(cv=None, random_state=0)
        training = prepare(
            reader, X, y, sample_weight, frequency, exposure, like=fitted
        )
        model._fitted = new = refitted(fitted, training.annotate_schema())
        if n_empty := np.sum(new.outcome.is_empty & (new.tree.nodes["n_splits"] == 0)):
            warn(
                f"{n_empty:,} of {self.get_n_leaves():,} leaves got no rows. Each "
                "takes its parent's value; see 'inherited' in node_table().",
                EmptyLeafWarning,
            )
        return model

    def cost_complexity_pruning_path(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        frequency: Any = None,
        exposure: Any = None,
    ) -> Bunch:
        """Grow a tree and return its `ccp_alphas`, rising, and the subtrees' risks.

        The risks are under the key `impurities`, and are those of `prune_risk`. This
        model is left as it was.
        """
        model = self._unpruned_clone()
        training = prepare(model, X, y, sample_weight, frequency, exposure)
        sequence = fit_model(model, training).sequence
        return Bunch(ccp_alphas=sequence.alphas[::-1], impurities=sequence.risks[::-1])

    def _unpruned_clone(self) -> Self:
        whole = {"prune": None, "ccp_alpha": None, "shrinkage": None}
        return type(self)(**self.get_params(False) | whole)
