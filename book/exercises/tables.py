"""The tables from which exercises grow trees. They are encoded as the site is built."""

import numpy as np

from cartlit import CARTClassifier, CARTRegressor
from cartlit.datasets import load_ames, load_credit, load_penguins, make_led
from cartlit.estimators.training import prepare
from cartlit.model.training import Training


def all_tables() -> dict[str, Training]:
    """Return each table by name, with the limits of its tree."""
    birds, species = load_penguins()
    houses, prices = load_ames()
    loans, status = load_credit()
    loans = loans[["seniority", "records", "job", "amount"]]
    sizes = birds.filter(regex="_(mm|g)$").dropna()
    gappy = sizes.mask(np.random.default_rng(0).random(sizes.shape) < 0.25)
    gappy = gappy.dropna(how="all")
    shallow, deep = (CARTClassifier(max_depth=depth) for depth in (2, 4))
    return {
        "penguins": prepare(shallow, sizes, species[sizes.index]),
        "loans": prepare(deep, loans[1500:1800], status[1500:1800]),
        "penguins with gaps": prepare(shallow, gappy, species[gappy.index]),
        "houses": prepare(
            CARTRegressor(max_depth=2), houses[["living_area"]][::15], prices[::15]
        ),
        "digits": prepare(
            CARTClassifier(criterion="twoing", max_depth=3), *make_led(300)
        ),
    }
