"""Gather the cells tagged `tangle-a.b` into `cartlit/core/a/b.py`."""

import argparse
import ast
import builtins
import copy
import re
import subprocess
import symtable
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import nbformat
from ruff.__main__ import find_ruff_bin

from cartlit.edits import defined_names
from tools.contents import ROOT, notebooks

PACKAGE = "cartlit.core"
CORE = Path("cartlit/core")
IMPORTABLE = (PACKAGE, "cartlit.jit", "numpy", *sys.stdlib_module_names)
Import = ast.Import | ast.ImportFrom


class TangleError(Exception):
    """A chapter breaks one of the rules of tangling."""


@dataclass
class Module:
    """The cells of one module, less their docstring and imports."""

    name: str
    docstring: str = ""
    blocks: list[str] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)

    def add(self, source: str) -> None:
        """Append a cell."""
        tree = ast.parse(source)
        statements = tree.body
        if not statements or isinstance(statements[-1], ast.Expr):
            raise TangleError(
                f"a cell of {self.name} must end with a definition or an import, "
                "so that it prints nothing"
            )
        if any(isinstance(statement, ast.Assert) for statement in statements):
            raise TangleError(f"move the assert in {self.name} to an ordinary cell")

        lifted: list[ast.stmt] = [s for s in statements if isinstance(s, Import)]
        if not self.docstring:
            if not ast.get_docstring(tree):
                raise TangleError(f"the first cell of {self.name} needs a docstring")
            self.docstring = ast.get_source_segment(source, statements[0]) or ""
            lifted.append(statements[0])
        gone = {n for s in lifted for n in range(s.lineno, (s.end_lineno or 0) + 1)}
        lines = enumerate(source.split("\n"), start=1)
        self.blocks.append(
            "\n".join(line for n, line in lines if n not in gone).strip()
        )
        self.defines += [name for s in statements for name in defined_names(s)]

    @property
    def body(self) -> str:
        return "\n\n\n".join(filter(None, self.blocks))

    def needs(self) -> set[str]:
        """Return the global names that the module uses and does not define."""
        top = symtable.symtable(self.body, self.name, "exec")
        used, scopes = set(), [top]
        while scopes:
            scope = scopes.pop()
            scopes += scope.get_children()
            used |= {s.get_name() for s in scope.get_symbols() if s.is_global()}
        return used - {s.get_name() for s in top.get_symbols() if s.is_assigned()}


@dataclass
class Chapter:
    """A notebook's modules in order, and the import behind each imported name."""

    path: Path
    title: str
    modules: dict[str, Module]
    imports: dict[str, Import]


def single_imports(source: str) -> Iterator[tuple[str, Import]]:
    """Yield each name that a cell imports, with a statement importing only that."""
    for statement in ast.parse(source).body:
        if isinstance(statement, Import):
            for alias in statement.names:
                single = copy.copy(statement)
                single.names = [alias]
                yield alias.asname or alias.name.partition(".")[0], single


def origin(statement: Import) -> str:
    """Return the dotted name of what a single import refers to."""
    name = statement.names[0].name
    return name if isinstance(statement, ast.Import) else f"{statement.module}.{name}"


def core_module(statement: Import) -> str | None:
    """Return the module of the core from which a name is imported, if it is."""
    module = origin(statement).rpartition(".")[0]
    return (
        module.removeprefix(f"{PACKAGE}.") if module.startswith(f"{PACKAGE}.") else None
    )


def path_of(module: str) -> Path:
    return CORE.joinpath(*module.split(".")).with_suffix(".py")


def module_of(cell: nbformat.NotebookNode) -> str | None:
    tags = [tag for tag in cell.metadata.get("tags", []) if tag.startswith("tangle-")]
    if not tags:
        return None
    name = tags[0].removeprefix("tangle-")
    is_module = all(map(str.isidentifier, name.split(".")))
    if len(tags) > 1 or cell.cell_type != "code" or not is_module:
        raise TangleError(f"{tags}: give a code cell one tag, naming a Python module")
    return name


def read_chapter(path: Path) -> Chapter:
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", prose, flags=re.MULTILINE)
    modules: dict[str, Module] = {}
    ordinary: dict[str, Import] = {}
    tangled: dict[str, Import] = {}
    for cell in cells:
        if name := module_of(cell):
            modules.setdefault(name, Module(name)).add(cell.source)
            tangled.update(single_imports(cell.source))
        elif cell.cell_type == "code":
            with suppress(SyntaxError):  # an ordinary cell may use IPython's magics
                ordinary.update(single_imports(cell.source))
    for name, statement in tangled.items():
        if core_module(statement) in modules:
            raise TangleError(
                f"importing {name} would hide the reader's edits to this chapter; "
                "drop the import, which the tangler adds itself"
            )
    title = heading[1] if heading else path.stem
    return Chapter(path, title, modules, ordinary | tangled)


def import_lines(chapter: Chapter, module: Module) -> list[str]:
    """Return the imports that a module needs."""
    homes = {name: m.name for m in chapter.modules.values() for name in m.defines}
    lines = []
    for name in sorted(module.needs()):
        if name in homes:
            lines.append(f"from {PACKAGE}.{homes[name]} import {name}")
        elif name in chapter.imports:
            statement = chapter.imports[name]
            dotted = origin(statement)
            if not f"{dotted}.".startswith(tuple(f"{top}." for top in IMPORTABLE)):
                raise TangleError(
                    f"{module.name} imports {dotted}; the core may use only "
                    "numpy, cartlit.jit and the standard library"
                )
            lines.append(ast.unparse(statement))
        elif not hasattr(builtins, name):
            raise TangleError(
                f"{module.name} uses {name}, which no tangled cell defines"
            )
    futures = [
        s for s in chapter.imports.values() if origin(s).startswith("__future__")
    ]
    return [*map(ast.unparse, futures), *lines]


def formatted(source: str, name: str) -> str:
    """Sort the imports and `__all__`, and lay the code out, as the linter wants."""
    for command in (["check", "--select=I,RUF022", "--fix-only"], ["format"]):
        source = subprocess.run(
            [find_ruff_bin(), *command, "-q", f"--stdin-filename={path_of(name)}"],
            input=source,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            cwd=ROOT,
            check=True,
        ).stdout
    return source


def module_source(chapter: Chapter, module: Module) -> str:
    public = [name for name in module.defines if not name.startswith("_")]
    parts = [
        f'# Generated from the chapter "{chapter.title}".\n'
        f"# Edit book/chapters/{chapter.path.name}, not this file.\n{module.docstring}",
        "\n".join(import_lines(chapter, module)),
        f"__all__ = {public!r}" if public else "",
        module.body,
    ]
    return formatted("\n\n".join(parts), module.name)


def init_source(chapters: list[Chapter], folder: str) -> str:
    """Return a package's `__init__`, which lists each chapter's modules in it."""
    listing = ""
    for chapter in chapters:
        parts = (name.rpartition(".") for name in chapter.modules)
        if names := [name for own, _, name in parts if own == folder]:
            lines = textwrap.indent(textwrap.fill(", ".join(names), 80), "    ")
            listing += f"{chapter.title}\n{lines}\n"
    return formatted(
        "# Generated from the book's chapters. Edit those, not this file.\n"
        f'"""CART on plain arrays, as the book derives it.\n\n{listing}"""\n',
        "__init__",
    )


def refuse_cycles(sources: dict[str, str]) -> None:
    """Chapters may import from any other, so long as the modules form no cycle."""
    needs = {
        name: {core_module(each) for _, each in single_imports(source)}
        for name, source in sources.items()
    }
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise TangleError(
            f"modules import in a cycle: {', '.join(error.args[1])}"
        ) from error


def refuse_shared_modules(paths: list[Path]) -> None:
    owners: dict[str, Path] = {}
    for path in paths:
        cells = nbformat.read(path, as_version=4).cells
        for name in filter(None, map(module_of, cells)):
            if owners.setdefault(name, path) != path:
                raise TangleError(
                    f"{name} is tangled from both {owners[name].name} and {path.name}"
                )


def tangle(root: Path = ROOT, only: list[Path] | None = None) -> dict[Path, str]:
    """Return the text of each file of the core, or of `only` these chapters' files."""
    paths = notebooks(root)
    for path in only or []:
        if path not in paths:
            raise TangleError(f"{path} is not a notebook listed in _toc.yml")
    refuse_shared_modules(paths)
    sources, chapters = {}, []
    homes: dict[str, str] = {}
    for path in only or paths:
        try:
            chapter = read_chapter(path)
            for module in chapter.modules.values():
                for name in module.defines:
                    if name in homes:
                        raise TangleError(
                            f"{name} is defined twice: in {homes[name]} "
                            f"and in {module.name}"
                        )
                    homes[name] = module.name
                sources[module.name] = module_source(chapter, module)
        except (TangleError, SyntaxError) as error:
            raise TangleError(f"{path.name}: {error}") from error
        chapters.append(chapter)
    refuse_cycles(sources)
    files = {root / path_of(name): source for name, source in sources.items()}
    if not only:
        for folder in {""} | {name.rpartition(".")[0] for name in sources}:
            files[root / path_of(f"{folder}.__init__")] = init_source(chapters, folder)
    return files


def stale(files: dict[Path, str]) -> list[Path]:
    """Return the files whose text on disk is not what the chapters give."""
    return [
        path
        for path, text in files.items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    ]


def orphans(files: dict[Path, str], root: Path = ROOT) -> list[Path]:
    """Return the files of the core that no chapter gives."""
    return sorted(set((root / CORE).rglob("*.py")) - files.keys())


def write(files: dict[Path, str]) -> list[Path]:
    """Write the files that have changed, and return them."""
    changed = stale(files)
    for path in changed:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path], encoding="utf-8", newline="\n")
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=Path, help="by default, all")
    only = [path.resolve() for path in parser.parse_args().chapters]
    try:
        files = tangle(only=only)
    except TangleError as error:
        sys.exit(f"Cannot tangle. {error}")
    for path in write(files):
        print("wrote", path.relative_to(ROOT))
    if not only and (extra := orphans(files)):
        sys.exit(f"No chapter gives {', '.join(path.name for path in extra)}.")


if __name__ == "__main__":
    main()
