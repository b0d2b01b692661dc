import pytest

TOTAL = [str(50_001 * 50_000)]
# Root may write anywhere, so the refusal is staged.
READ_ONLY = """
import os
def refuse(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.mkdir", "os.remove"):
        if str(arguments[0]).startswith({folder!r}):
            raise PermissionError(13, "Permission denied")
sys.addaudithook(refuse)
"""
WATCH_THE_COMPILER = """
from numba.core import event
compiles = event.RecordingListener()
event.register("numba:compile", compiles)
"""


@pytest.fixture
def compiles(total):
    """Whether a large job had to compile. It must be right, and must say if it did."""

    def compiles(before="", expected=TOTAL, **variables):
        (*printed, compiled), notice = total(
            before=WATCH_THE_COMPILER + before,
            after="print(bool(compiles.buffer))",
            **variables,
        )
        assert printed == expected
        assert compiled == str("compiling" in notice)
        return compiled == "True"

    return compiles


def read_only(folder):
    return READ_ONLY.format(folder=str(folder))


def test_compiles_again_after_an_edit_in_a_subfolder(compiles, tiny):
    assert compiles()
    callee = tiny / "cartlit/core/inner/steps.py"
    callee.write_text(callee.read_text().replace("2 * value", "value + 0 * value"))
    assert compiles(expected=[str(50_001 * 25_000)])


def flip_a_bit(content):
    place = len(content) // 4
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def test_a_damaged_file_is_compiled_again_and_replaced(compiles, tiny):
    assert compiles()
    for pattern, damage in [
        ("*.nbc", lambda content: content[:100]),
        ("*.nbc", flip_a_bit),
        ("*.nbi", lambda content: b""),
    ]:
        (file,) = tiny.rglob(pattern)
        file.write_bytes(damage(file.read_bytes()))
        assert compiles()
    assert not compiles()


def test_a_cache_for_another_processor_is_cold(compiles, total, tiny):
    assert compiles(NUMBA_CPU_NAME="generic")
    assert total(3) == (["6"], "")
    assert len(list(tiny.rglob("*.nbc"))) == 1
    assert compiles()
    elsewhere = "import llvmlite.binding as b; b.get_host_cpu_name = lambda: 'other'"
    assert not compiles(elsewhere, NUMBA_CPU_NAME="generic")


@pytest.mark.parametrize("variables", [{}, {"NUMBA_CACHE_DIR": "chosen"}])
def test_a_read_only_cache_is_used(compiles, tiny, variables):
    variables = {name: tiny / folder for name, folder in variables.items()}
    assert compiles(**variables)
    (file,) = tiny.rglob("*.nbc")
    assert file.is_relative_to(variables.get("NUMBA_CACHE_DIR", tiny / "cartlit"))
    assert not compiles(read_only(tiny), **variables)


def test_a_damaged_read_only_cache_gives_way_to_the_users_own(compiles, tiny):
    assert compiles()
    next(tiny.rglob("*.nbc")).write_bytes(b"")
    assert compiles(read_only(tiny / "cartlit"))
    assert not compiles(read_only(tiny / "cartlit"))


def test_compiles_where_nothing_can_be_written(compiles, tiny):
    assert compiles(read_only(tiny))
    assert not list(tiny.rglob("*.nbc"))


def test_compiles_when_the_disk_fills_up(compiles):
    full = """
def replace(*paths):
    raise OSError(28, "No space left on device")
import os; os.replace = replace
"""
    assert compiles(full)


def test_other_code_keeps_numbas_own_cache(total):
    after = "import numba; print(repr(numba.config.CACHE_LOCATOR_CLASSES))"
    assert total(after=after)[0] == [*TOTAL, "''"]


COMPILED_HERE = """
names = {each.data["dispatcher"].py_func.__name__ for _, each in compiles.buffer}
print(*sorted(names & {"total", "first_loss", "clear_pair", "squares", "product"}))
"""


@pytest.mark.parametrize(
    ("setting", "n_here"),
    [("", 1), ("sys.executable = 'no such program'", 5), ("sys.frozen = True", 5)],
)
def test_a_second_process_shares_the_compiling_if_it_can(total, setting, n_here):
    before = "import os, cartlit.core.losses\nos.cpu_count = lambda: 2\n" + setting
    before += WATCH_THE_COMPILER
    printed, _ = total(before=before, after=COMPILED_HERE)
    assert printed[:1] == TOTAL
    assert len(printed[1:]) == n_here
    assert total(before=before, after=COMPILED_HERE) == (TOTAL, "")
