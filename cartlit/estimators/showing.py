"""An estimator's pictures."""

from os import PathLike
from typing import Any

from sklearn import get_config

from cartlit.display.svg import Drawing, Orientation, draw_tree
from cartlit.estimators.state import FittedState
from cartlit.export import pictures
from cartlit.model.values import check_whole
from cartlit.tables.new_data import encode_data, encode_row


class ShowingMixin(FittedState):
    """Draws a fitted tree."""

    def to_svg(
        self,
        X: Any = None,
        y: Any = None,
        *,
        row: Any = None,
        max_depth: int | None = None,
        orientation: Orientation = "vertical",
    ) -> Drawing:
        """Return the tree as the text of an SVG file; a notebook shows the picture.

        Each card has its node's number, as in `to_rules` and `explain`. With two
        classes it gives the rate of one among its training rows: the greater of two
        numbers or truth values, and otherwise the rarer class. Long names are
        wrapped, and never shortened. A numeric target's scale leaves out outliers: an
        arrowhead or a dashed line marks a prediction beyond it.

        Parameters
        ----------
        X, y : table and array-like, optional
            With these, each split shows its column's histogram, or a scatter plot
            for regression, among the node's rows and with the cut marked. An end
            labelled ≤ or ≥ also holds the thin tail beyond it. If these are not the
            training rows, each card adds their number, and their rate or mean. Counts,
            lifetimes and several targets get only the histogram and the number of
            rows; `node_table(X, y)` has the rest.
        row : int, dict, Series or table of one row, optional
            A row whose path is lit, or its position in `X`.
        max_depth : int, optional
            How many levels of splits to draw; deeper branches are folded. By default
            a tree of up to 16 leaves is drawn whole. A larger one is opened along
            the path of `row`, or without a row as deep as fits a page.
        orientation : {"vertical", "horizontal"}
            Whether the root is at the top, or at the left, which suits a slide. A
            split's left branch is then its upper one.
        """
        fitted = self.fitted_
        if max_depth is not None:
            check_whole("max_depth", max_depth, 0)
        table, target = encode_data(self, X, y)
        if row is not None:
            row = encode_row(self, row, table)
        return draw_tree(
            fitted,
            table,
            target,
            row=row,
            max_depth=max_depth,
            compares=y is not None,
            orientation=orientation,
        )

    def save_picture(
        self,
        path: str | PathLike[str],
        X: Any = None,
        y: Any = None,
        *,
        row: Any = None,
        max_depth: int | None = None,
        orientation: Orientation = "vertical",
        scale: float = 2,
    ) -> None:
        """Write `to_svg`'s drawing as SVG, PNG or PDF, by the suffix of `path`.

        PNG and PDF need the `pictures` extra, and a font on this machine for each
        script in the labels. `scale` multiplies a PNG's pixels each way.
        """
        drawing = self.to_svg(
            X, y, row=row, max_depth=max_depth, orientation=orientation
        )
        pictures.save_picture(drawing, path, scale)

    def _repr_html_inner(self) -> str:
        if self.__sklearn_is_fitted__():
            return self.to_svg()._repr_html_()
        return super()._repr_html_inner()

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        bundle = {"text/plain": repr(self)}
        if get_config()["display"] != "diagram":
            return bundle
        if self.__sklearn_is_fitted__():
            return bundle | self.to_svg()._repr_mimebundle_()
        return bundle | {"text/html": self._repr_html_inner()}
