"""Four small real tables and three generators."""

from cartlit.datasets.bundled import (
    load_ames,
    load_breast_cancer,
    load_credit,
    load_penguins,
)
from cartlit.datasets.generated import make_claims, make_led, make_waveform

__all__ = [
    "load_ames",
    "load_breast_cancer",
    "load_credit",
    "load_penguins",
    "make_claims",
    "make_led",
    "make_waveform",
]
