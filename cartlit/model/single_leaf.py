"""Explain why a tree has no split."""

from cartlit.core.selection.risk import MISTAKES
from cartlit.model.fitted import Fitted


def explain_single_leaf(fitted: Fitted, *, advises: bool = True) -> str | None:
    """Say why a model has no split, and what to try, or return None if it has one."""
    if len(fitted.tree.nodes) > 1:
        return None
    if len(fitted.grown.nodes) == 1 and not fitted.lacks_branches:
        if fitted.grown.nodes["loss"][0] == 0:
            return "No split was needed: the target does not vary."
        return (
            "No split was made. In a fit, that means that no column separates the rows "
            "within the limits and constraints, or by more than chance if it has many "
            "categories."
        )
    on_cost = fitted.risk.kind == MISTAKES
    advice = ' For probabilities or a rare class, try prune_risk="impurity".'
    advice *= on_cost
    if len(fitted.sequence.alphas) == 1:
        saved = "misclassification cost" if on_cost else "any loss"
        reason = f"Pruned to the root: no split saves {saved}."
    elif fitted.cv_step == 0:
        reason = (
            "Pruned to the root: no larger subtree did clearly better in "
            "cross-validation."
        )
        advice = " See pruning_table() and pruned()." + advice
    else:
        reason = "Pruned to the root by ccp_alpha or pruned()."
        advice = " See pruning_table()."
    return reason + advice * advises
