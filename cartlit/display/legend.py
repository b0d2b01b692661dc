"""The key above a drawing and the notes below it."""

from cartlit.display.palette import MUTED
from cartlit.display.scene import Scene
from cartlit.display.text import Line, box, wrap_lines
from cartlit.model.wording import tree_notes

SPACING = 14
ROW_SPACING = 3
SWATCH = 14


def legend(scene: Scene, margin: float, width: float) -> tuple[str, float]:
    """Return the key to the target's colours or scale, and its height."""
    entries = scene.look.key()
    if not scene.fitted.target.names:  # several targets have an entry each
        entries.insert(0, (None, Line(scene.fitted.target_name, bold=True)))
    parts, x = [], 0.0
    top = bottom = margin - 2
    for swatch, text in entries:
        indent = SWATCH if swatch else 0
        if x + indent + text.width > width:
            x, top = 0, bottom
        if swatch:
            parts.append(box(margin + x, top + 2, 10, 10, f'rx="2" fill="{swatch}"'))
        bottom = top + ROW_SPACING
        for index, line in enumerate(text.wrapped(width - indent)):
            centre = margin + x + indent + line.width / 2
            parts.append(line.svg(centre, top + index * line.height))
            bottom += line.height
        x += indent + text.width + SPACING
    return "".join(parts), bottom - margin


def footnotes(
    scene: Scene, width: float, compares: bool, explains_sides: bool
) -> list[Line]:
    """Say what the drawing leaves out, and what in it is weighted or shrunk."""
    # Whoever looks at a picture may have no model at hand to follow advice with.
    notes, root = tree_notes(scene.fitted, advises=False), scene.nodes[scene.root]
    if len(scene.tips) < root.n_leaves:
        notes.append(
            f"{root.n_leaves:,} leaves in all. Each stacked card is a folded branch."
        )
    if scene.table is not None:
        n_rows = len(scene.rows(scene.root))
        if compares or n_rows != root.count:
            notes.append(
                f"Charts show the data given ({n_rows:,} of its rows); "
                + "grey " * compares
                + "counts are from training."
            )
    if explains_sides:
        notes.append("The upper branch of a split is its left one.")
    return wrap_lines((Line(note, colour=MUTED) for note in notes), width)
