import re
import tomllib

import pytest
from packaging.requirements import Requirement

from cartlit.jit.numba_backend import TESTED_VERSIONS
from tools.contents import ROOT

TOTAL = str(50_001 * 50_000)
WHAT_RAN = """
print(*(f"cartlit.jit.numba_{part}" in sys.modules for part in ("backend", "hooks")))
"""
COMPILING = "cartlit: compiling the engine. This happens once and takes a moment.\n"


def test_the_pinned_numba_is_listed_as_tested():
    pins = (ROOT / "constraints.txt").read_text()
    assert re.search(r"(?m)^numba==(\d+\.\d+)", pins)[1] in TESTED_VERSIONS


def test_the_dependency_allows_exactly_the_tested_minor_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = map(Requirement, project["dependencies"])
    (specifier,) = [each.specifier for each in requirements if each.name == "numba"]
    versions = [f"{major}.{minor}" for major in (0, 1) for minor in range(100)]
    for patch in (0, 99):
        allowed = [each for each in versions if f"{each}.{patch}" in specifier]
        assert tuple(allowed) == TESTED_VERSIONS


def test_a_patch_release_of_a_tested_numba_is_hooked_without_a_warning(total):
    before = f"import numba; numba.__version__ = '{TESTED_VERSIONS[-1]}.99'"
    expected = [TOTAL, "True", "True"]
    assert total(before=before, after=WHAT_RAN) == (expected, COMPILING)
    assert total(before=before, after=WHAT_RAN) == (expected, "")


def test_an_untested_numba_is_not_hooked_and_warns_in_every_process(total):
    version = f"{TESTED_VERSIONS[-1]}0.0"  # starts like a tested version
    before = f"import numba; numba.__version__ = {version!r}"
    for is_cached in (False, True):
        stdout, stderr = total(before=before, after=WHAT_RAN)
        assert stdout == [TOTAL, "True", "False"]
        assert stderr.count("NumbaVersionWarning: cartlit is not tested") == 1
        assert f"numba {version}" in stderr
        assert (COMPILING not in stderr) == is_cached


def test_without_numba_a_large_job_runs_as_plain_python_and_says_so_once(total):
    absent = "sys.modules['numba'] = sys.modules['llvmlite'] = None"
    assert total(3, before=absent) == (["6"], "")
    printed, notice = total(before=absent, after="total(np.ones(60_000))" + WHAT_RAN)
    assert printed == [TOTAL, "False", "False"]
    assert notice.count("plain Python") == 1
    assert "numba" in notice


def test_a_disabled_numba_runs_as_plain_python_in_silence(total):
    printed = [TOTAL, "False", "False"]
    assert total(after=WHAT_RAN, NUMBA_DISABLE_JIT=1) == (printed, "")


@pytest.mark.parametrize(
    ("before", "is_compiled"),
    [
        ("", True),
        ("import numba; numba.__version__ = '99.0.0'", True),
        ("sys.modules['numba'] = None", False),
    ],
    ids=["hooked", "unhooked", "plain"],
)
def test_formulas_are_values_and_kernels_may_return_views(
    run, tiny, before, is_compiled
):
    code = f"""
import sys, numpy as np
{before}
from cartlit.core.losses import Loss, clear_pair, first_loss, product, squares
from cartlit.jit import compile_engine
compile_engine()
values = np.arange(3.0, 7.0)
print(first_loss(values, Loss(squares)), first_loss(values, Loss(product)))
clear_pair(values, 1)
print(*values)
"""
    printed, notice = run(code, tiny)
    assert printed == "25.0 12.0\n3.0 0.0 0.0 6.0\n"
    assert (COMPILING in notice) == is_compiled
    assert bool(list(tiny.rglob("*.nbc"))) == is_compiled
    if is_compiled:  # a formula's address is new in each process
        assert run(code, tiny) == (printed, notice.replace(COMPILING, ""))


def test_compiled_code_takes_a_read_only_array(total):
    after = "print(total(np.frombuffer(np.ones(2).tobytes())))"
    assert total(after=after)[0] == [TOTAL, "5.0"]


def test_small_jobs_are_compiled_once_they_have_taken_long_enough(total):
    after = """
from cartlit.jit import schedule
print(schedule.ScheduledEntry.plain_seconds > 0)
schedule.PATIENCE_SECONDS = 0
total(np.ones(3))
"""
    assert total(3, after=after) == (["6", "True"], COMPILING)
