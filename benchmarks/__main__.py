"""Time cartlit beside its peers. Nothing else should be running."""

import argparse
from collections.abc import Callable, Iterator

import cartlit
from benchmarks import (
    accuracy,
    fitting,
    forests,
    kinds,
    real,
    report,
    scaling,
    shapley,
    table_shapes,
    using,
)
from benchmarks.results import Race

SECTIONS: dict[str, Callable[[], Iterator[report.Result]]] = {
    "accuracy": accuracy.accuracy,
    "table-shapes": table_shapes.compare_on_shapes,
    "defaults": real.defaults,
    "headline": fitting.headline,
    "criteria": fitting.criteria,
    "kinds": kinds.kinds,
    "shapes": fitting.shapes,
    "real": real.one_tree,
    "unprofiled": real.unprofiled,
    "gaps": real.with_gaps,
    "rpart": fitting.surrogates_and_folds,
    "pruning": fitting.pruning,
    "predicting": using.predicting,
    "forests": forests.speed,
    "forest-accuracy": forests.accuracy,
    "shipping": using.explaining_and_shipping,
    "shapley": shapley.shapley,
    "builder": using.clicking,
    "scaling": scaling.scaling,
    "memory": real.memory,
    "starting": scaling.starting,
}


def main() -> None:
    """Run the sections named on the command line, or all."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument(
        "--record", action="store_true", help="rewrite the book's figures"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    cartlit.compile_engine()
    print(report.machine())
    for name in arguments.sections or SECTIONS:
        print(f"\n{name}: {SECTIONS[name].__doc__}")
        results = []
        for result in SECTIONS[name]():
            print(report.line(result), flush=True)
            results.append(result)
        if arguments.record:
            report.write_block("machine", report.machine())
            report.write_block(name, report.table(results))
            if name == "headline":
                report.draw_chart(name, [r for r in results if isinstance(r, Race)])


if __name__ == "__main__":
    main()
