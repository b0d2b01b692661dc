import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cartlit

PACKAGE = Path(cartlit.__file__).parent
TINY_CORE = {
    "core/inner/steps.py": """
import numpy as np
from cartlit.jit import allocating_kernel, inlined_kernel, kernel, prefetch

@inlined_kernel
def doubled(value):
    return 2 * value

@kernel
def step(values, position):
    prefetch(values, position)
    return doubled(values[position])

@allocating_kernel
def first(values):
    copy = np.empty(1)
    copy[0] = values[0]
    return copy[0]
""",
    "core/sums.py": """
from cartlit.core.inner.steps import first, step
from cartlit.jit import Floats, compiled

@compiled
def total(values: Floats) -> float:
    result = 1 / (1 / first(values))
    for position in range(len(values)):
        result += step(values, position)
    return result
""",
    "core/losses.py": """
from collections.abc import Callable
from typing import NamedTuple
from cartlit.jit import Floats, compiled, formula, kernel

@formula
def squares(values: Floats) -> float:
    return values[0] ** 2 + values[1] ** 2

@formula
def product(values: Floats) -> float:
    return values[0] * values[1]

class Loss(NamedTuple):
    of_pair: Callable[[Floats], float]

@kernel
def pair_at(values, position):
    return values[position : position + 2]

@compiled
def first_loss(values: Floats, loss: Loss) -> float:
    return loss.of_pair(values)

@compiled
def clear_pair(values: Floats, position: int) -> None:
    pair = pair_at(values, position)
    pair[0] = pair[1] = 0.0
""",
}


@pytest.fixture
def run():
    """`run(code, folder, **variables)` gives a new process's stdout and stderr."""

    def run(code, folder=PACKAGE.parent, **variables):
        ours = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        done = subprocess.run(
            [sys.executable, "-c", code],
            cwd=folder,
            env=ours | {name: str(value) for name, value in variables.items()},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout, done.stderr

    return run


@pytest.fixture
def tiny(tmp_path):
    """A folder with the real `cartlit.jit`, and a core that compiles in a moment."""
    package = tmp_path / "cartlit"
    shutil.copytree(PACKAGE / "jit", package / "jit")
    shutil.copy(PACKAGE / "exceptions.py", package)
    (package / "__init__.py").touch()
    (package / "core/inner").mkdir(parents=True)
    for name, source in TINY_CORE.items():
        (package / name).write_text(source)
    return tmp_path


@pytest.fixture
def total(run, tiny):
    """Run the tiny core on 0, 1, 2 and so on. The default is a large job."""

    def total(n_values=50_001, before="", after="", **variables):
        code = f"""
import sys, warnings, numpy as np
warnings.simplefilter("error", RuntimeWarning)
{before}
from cartlit.core.sums import total
print(int(total(np.arange({n_values}.0))))
{after}
"""
        home = {"HOME": tiny / "home", "XDG_CACHE_HOME": tiny / "home/cache"}
        stdout, stderr = run(code, tiny, **home | variables)
        return stdout.split(), stderr

    return total
