"""What a tree was asked to predict."""

from typing import NamedTuple

import numpy as np

OWN_CRITERION = "custom"


class Target(NamedTuple):
    """A target's `name` in reports, and the name of its criterion.

    It has `classes`; or it is several numbers with `names`; or it is a lifetime, whose
    `times` are 0 and the event times; or it is one number, perhaps a count with an
    exposure. `event` is the class to report on, where these rows are not to choose it.
    `has_sample_weight` means that the training rows had unequal `sample_weight`.
    """

    name: str
    criterion: str
    classes: np.ndarray | None = None
    names: tuple[str, ...] = ()
    times: np.ndarray | None = None
    has_exposure: bool = False
    event: int | None = None
    has_sample_weight: bool = False

    @property
    def n_sums(self) -> int:
        """How many sums a search keeps."""
        return len(self.names) or (1 if self.classes is None else len(self.classes))
