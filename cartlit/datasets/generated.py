"""Simulated tables. The digits and the waves are those of Breiman et al. (1984)."""

from numbers import Integral

import numpy as np
import pandas as pd

# The digits in which each segment of the display is lit.
_SEGMENTS = {
    "top": "02356789",
    "upper_left": "045689",
    "upper_right": "01234789",
    "middle": "2345689",
    "lower_left": "0268",
    "lower_right": "013456789",
    "bottom": "0235689",
}


def make_led(
    n_rows: int, noise: float = 0.1, n_irrelevant: int = 0, random_state: int | None = 0
) -> tuple[pd.DataFrame, pd.Series]:
    """Return the seven segments of a faulty display (0 or 1), and the digit meant.

    The ten digits are equally likely, and each segment is wrong with probability
    `noise`. At 0.1 the best possible accuracy is 74%. `n_irrelevant` further columns,
    `irrelevant_1` onwards, are tosses of a fair coin.
    """
    _check_count("n_rows", n_rows, 1)
    _check_count("n_irrelevant", n_irrelevant, 0)
    if not 0 <= noise <= 1:
        raise ValueError(f"noise must be a probability, from 0 to 1, not {noise!r}.")
    rng = np.random.default_rng(random_state)
    lit = np.array([[str(d) in on for on in _SEGMENTS.values()] for d in range(10)])
    digits = rng.integers(10, size=n_rows)
    segments = lit[digits] ^ (rng.random((n_rows, len(_SEGMENTS))) < noise)
    coins = rng.integers(2, size=(n_rows, n_irrelevant))
    names = [*_SEGMENTS, *(f"irrelevant_{j + 1}" for j in range(n_irrelevant))]
    X = pd.DataFrame(np.hstack([segments, coins]), columns=names)
    return X, pd.Series(digits, name="digit")


def make_waveform(
    n_rows: int, random_state: int | None = 0
) -> tuple[pd.DataFrame, pd.Series]:
    """Return noisy waves sampled at `x1` to `x21`, and their class: 1, 2 or 3.

    Three triangles of height 6 peak at 7, 15 and 11. Each class, equally likely, mixes
    two of them in a uniformly random proportion and adds standard normal noise. The
    best possible accuracy is about 86%.
    """
    _check_count("n_rows", n_rows, 1)
    rng = np.random.default_rng(random_state)
    times = np.arange(1, 22)
    triangles = np.maximum(6 - np.abs(times - np.array([[7], [15], [11]])), 0)
    classes = rng.integers(3, size=n_rows)
    first, second = np.array([[0, 1], [0, 2], [1, 2]])[classes].T
    share = rng.random((n_rows, 1))
    waves = share * triangles[first] + (1 - share) * triangles[second]
    waves += rng.standard_normal(waves.shape)
    X = pd.DataFrame(waves, columns=[f"x{time}" for time in times])
    return X, pd.Series(classes + 1, name="wave")


def make_claims(
    n_rows: int, random_state: int | None = 0
) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """Return invented motor policies, each one's claims, and the years that it ran.

    Claims come at 0.1 a year, times 3 for a driver under 25, 2 in the city, and 0.5
    after five years with no claim. `colour` and `car_age` play no part. Young drivers'
    policies are shorter, and a tenth of the drivers' ages are missing.
    """
    _check_count("n_rows", n_rows, 1)
    rng = np.random.default_rng(random_state)
    age = rng.integers(18, 75, n_rows)
    X = pd.DataFrame(
        {
            "driver_age": np.where(rng.random(n_rows) < 0.1, np.nan, age),
            "clean_years": rng.integers(np.minimum(age - 17, 20)),
            "area": rng.choice(["city", "suburb", "town", "country"], n_rows),
            "car_age": rng.integers(20, size=n_rows),
            "colour": rng.choice(["black", "blue", "grey", "red", "white"], n_rows),
        }
    )
    years = (rng.uniform(0.1, 3, n_rows) * np.where(age < 25, 0.5, 1)).round(2)
    rate = 0.1 * 3.0 ** (age < 25) * 2.0 ** (X["area"] == "city")
    rate *= 0.5 ** (X["clean_years"] >= 5)
    claims = pd.Series(rng.poisson(rate * years), name="claims")
    return X, claims, pd.Series(years, name="years")


def _check_count(name: str, count: int, least: int) -> None:
    if not isinstance(count, Integral) or count < least:
        raise ValueError(f"{name} must be an integer, {least} or more, not {count!r}.")
