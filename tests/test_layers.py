"""Nothing imports upward, and the lower layers need only numpy."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import cartlit
import cartlit.display
import cartlit.widgets

PACKAGE = Path(cartlit.__file__).parent
# Each may import those before it.
LAYERS = [
    "lazy",
    "exceptions",
    "jit",
    "core",
    "model",
    "tables",
    "display",
    "export",
    "estimators",
    "widgets",
    "datasets",
    "edits",
    "experiments",
]


def modules(layer):
    """Return the name and the syntax of each of a layer's modules."""
    paths = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    names = (path.relative_to(PACKAGE.parent).with_suffix("").parts for path in paths)
    return {
        ".".join(name).removesuffix(".__init__"): ast.parse(path.read_bytes())
        for name, path in zip(names, paths, strict=True)
    }


def imports(layer):
    """Yield each module with each name that it imports, inside functions too."""
    for module, syntax in modules(layer).items():
        for node in ast.walk(syntax):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                yield from ((module, f"{node.module}.{a.name}") for a in node.names)
            elif isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)


def run(code):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=PACKAGE.parent, text=True).split()


def test_every_part_of_the_package_has_a_layer():
    paths = (path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
    assert {path.parts[0].removesuffix(".py") for path in paths} == {
        "__init__",
        *LAYERS,
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_nothing_imports_upward(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    assert not [
        (module, name)
        for module, name in imports(layer)
        if name.startswith("cartlit.") and name.split(".")[1] not in allowed
    ]


def test_core_imports_only_numpy_jit_and_the_standard_library():
    allowed = ("cartlit.core.", "cartlit.jit.")
    assert not [
        (module, name)
        for module, name in imports("core")
        if not name.startswith(allowed)
        and name.split(".")[0] not in {"numpy", *sys.stdlib_module_names}
    ]


def test_core_the_model_and_the_drawing_load_neither_pandas_nor_scikit_learn():
    names = [*modules("core"), *modules("model"), "cartlit.display.svg"]
    loaded = run(f"import sys, {', '.join(names)}; print(*sys.modules)")
    assert "cartlit.display.svg" in loaded
    assert not {"pandas", "sklearn", "matplotlib"} & set(loaded)


def test_the_builders_state_and_panels_load_only_numpy():
    loaded = run(
        "import sys; sys.modules['numba'] = None; before = set(sys.modules); "
        "import cartlit.widgets.builder.page; print(*set(sys.modules) - before)"
    )
    builder = {name.removeprefix("cartlit.widgets.builder.") for name in loaded}
    assert {"state", "panels", "editor", "controls"} <= builder
    packages = {name.split(".")[0] for name in loaded if not name.startswith("_")}
    assert packages - sys.stdlib_module_names <= {"cartlit", "numpy", "cython_runtime"}


def test_few_functions_in_core_take_eight_or_more_arguments():
    crowded = [
        f"{module}.{node.name}"
        for module, syntax in modules("core").items()
        for node in ast.walk(syntax)
        if isinstance(node, ast.FunctionDef)
        and sum(isinstance(each, ast.arg) for each in ast.walk(node.args)) >= 8
    ]
    assert len(crowded) <= 3, crowded


@pytest.mark.parametrize("package", [cartlit, cartlit.display, cartlit.widgets])
def test_names_that_load_on_demand_behave_as_any_others(package):
    assert set(package.__all__) <= set(dir(package))
    scope = {}
    exec(f"from {package.__name__} import *", scope)
    assert all(callable(scope[name]) for name in package.__all__)
    assert not hasattr(package, "nothing")


def test_the_bare_package_reaches_the_whole_engine_and_the_plots():
    loaded = run(
        "import sys, cartlit; cartlit.compile_engine; print(*sys.modules); "
        "cartlit.display.plot_pruning"
    )
    assert "cartlit.core.engine.growing" in loaded
