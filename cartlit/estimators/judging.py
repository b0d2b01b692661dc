"""An estimator's tables of how it does on other rows."""

from typing import Any

import numpy as np
import pandas as pd

from cartlit.core.lifetimes.hazard import cumulative_hazard
from cartlit.estimators.scoring import scored, scored_counts
from cartlit.estimators.state import FittedState
from cartlit.export import judging, reports
from cartlit.model.samples import Sample
from cartlit.tables import check_aligned
from cartlit.tables.new_data import check_exposure, encode_target
from cartlit.tables.responses import encode_lifetimes


class JudgingMixin(FittedState):
    """Sets a fitted tree's nodes beside the rows that it is given."""

    def node_table(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        exposure: Any = None,
    ) -> pd.DataFrame:
        """Return a row per node: links, condition, rows, impurity and prediction.

        `X` and `y` add what those rows show in each node: `new_rows`; their mean,
        median, rate or classes; and `new_loss`, the mean loss of the node's prediction
        on them, beside the training `loss`. For classes that is the error rate or mean
        cost. The new columns follow `sample_weight`, and never priors or class weights.
        """
        table = reports.node_table(self.fitted_)
        if all(each is None for each in (X, y, sample_weight, exposure)):
            return table
        sample = self._sample(X, y, sample_weight, exposure)
        new = {"new_rows": sample.counts} | self.fitted_.outcome.judged_columns(sample)
        return pd.concat([table, pd.DataFrame(new, table.index)], axis=1)

    def gains_table(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        exposure: Any = None,
        *,
        event: object = None,
        target: str | None = None,
    ) -> pd.DataFrame:
        """Rank the leaves by what they predict, and return what these rows show.

        Per leaf: `observed` is the rate or mean of its `rows`, within `low` and `high`,
        and `leaf_lift` is `observed` over the overall rate or mean.

        Cumulative: the leaves so far have a fraction `share` of the rows (or of their
        weight or exposure), and a fraction `capture` of the events or of y's total.
        `lift` is `capture` over `share`, within `lift_low` and `lift_high`.

        Intervals are of 95%; those of `lift` take the overall rate as known. They keep
        the sign of a `y` that has only one, and stay within [0, 1] if `y` does. An
        inner node is listed too if rows stop there.

        `reweighted` names the weighted columns, if any: `predicted` follows the fit's
        `sample_weight`, `class_weight` and `priors`, and the others follow only the
        `sample_weight` given here.

        Parameters
        ----------
        event : class label, optional
            The class to rank by. With two, it is by default the one that `to_svg`
            gives the rate of.
        target : str, optional
            Which of several targets to rank by.
        """
        measure = self.fitted_.outcome.measure(event, target)
        sample = self._sample(X, y, sample_weight, exposure)
        return judging.gains_table(
            self.fitted_, sample, measure, sample_weight is not None
        )

    def rule_table(
        self, *, event: object = None, target: str | None = None
    ) -> pd.DataFrame:
        """Return each leaf's rule, rows and prediction, in `gains_table`'s order.

        `rule` is worded as in `to_rules`. After a fit with `sample_weight`,
        `class_weight` or `priors`, `reweighted` names the weighted columns, and a
        classifier's `unweighted_p(...)` is the class's fraction of the leaf's rows.
        """
        fitted = self.fitted_
        return judging.rule_table(fitted, fitted.outcome.measure(event, target))

    def stability_table(self) -> pd.DataFrame:
        """Return the columns that the fit's folds chose in the top three levels.

        Of the `out_of` folds that split on the tree's own columns above a node, so many
        `folds` chose `column` there, with cuts from `cut_low` to `cut_high`. `in_tree`
        marks the tree's choice. Folds share most of their rows, so fresh samples would
        agree less.
        """
        return judging.stability_table(self.fitted_)

    def _sample(self, X: Any, y: Any, sample_weight: Any, exposure: Any) -> Sample:
        if X is None or y is None:
            raise ValueError("To judge a tree on other rows, give both X and y.")
        check_aligned(X, y=y, sample_weight=sample_weight, exposure=exposure)
        fitted, table = self.fitted_, self._encode(X)
        check_exposure(fitted.target, exposure)
        ends = fitted.end_nodes(table, self._threads_for(len(table)))
        if fitted.target.criterion != "poisson":
            truth = encode_target(fitted.target, y, len(ends))
            rows, weight = scored(truth, sample_weight)
            return Sample(fitted.tree, ends[rows], truth[rows], weight / weight.mean())
        if fitted.target.times is None:
            rows, weight, events, times = scored_counts(
                y, sample_weight, exposure, len(ends)
            )
        else:  # relative risks are judged by these rows' own overall hazard
            lifetimes = encode_lifetimes(y, len(ends))
            rows, weight = scored(lifetimes, sample_weight)
            time, events = lifetimes[rows].T
            if not events.any():
                raise ValueError(
                    "y has no events at all, so there is no risk to judge."
                )
            times = cumulative_hazard(time, events, weight)
        rates = events / np.where(times > 0, times, 1.0)
        return Sample(fitted.tree, ends[rows], rates, times * weight / weight.mean())
