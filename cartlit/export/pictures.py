"""Write a drawing as an SVG, PNG or PDF file."""

from os import PathLike
from pathlib import Path

from cartlit.model.values import is_number


def save_picture(drawing: str, path: str | PathLike[str], scale: float) -> None:
    """Write `drawing` in the format that the path's suffix names."""
    file = Path(path).expanduser()
    suffix = file.suffix.lower()
    if suffix not in (".svg", ".png", ".pdf"):
        raise ValueError(f"The path must end in .svg, .png or .pdf, not {file.name!r}.")
    if not is_number(scale, 0.1, 20):
        raise ValueError(f"scale must be a number from 0.1 to 20, not {scale!r}.")
    if suffix == ".svg":
        file.write_text(drawing, "utf-8")
        return
    try:
        import vl_convert
    except ImportError as error:
        raise ImportError(
            "PNG and PDF need vl-convert. Install it: pip install vl-convert-python"
        ) from error
    if suffix == ".png":
        file.write_bytes(vl_convert.svg_to_png(drawing, scale))
    else:
        file.write_bytes(vl_convert.svg_to_pdf(drawing))
