"""Pictures of trees. The plots need matplotlib, and load it when first used."""

from typing import TYPE_CHECKING

from cartlit.lazy import on_demand

__all__ = [
    "plot_calibration",
    "plot_gains",
    "plot_importance",
    "plot_partition",
    "plot_pruning",
]

if TYPE_CHECKING:
    from cartlit.display.gains import plot_calibration, plot_gains
    from cartlit.display.partition import plot_partition
    from cartlit.display.plots import plot_importance, plot_pruning
else:
    __getattr__, __dir__ = on_demand(
        __name__,
        {
            "plot_calibration": "gains",
            "plot_gains": "gains",
            "plot_importance": "plots",
            "plot_partition": "partition",
            "plot_pruning": "plots",
        },
    )
