"""The builder as a page's own Python runs it, with numpy and nothing else."""

import pickle
import traceback
import zlib
from base64 import b64decode, b64encode
from typing import Any

from cartlit.widgets.builder.choices import root_choices
from cartlit.widgets.builder.controls import Controls
from cartlit.widgets.builder.judging import Judge
from cartlit.widgets.builder.state import Opening


def pack(judge: Judge, opening: Opening) -> str:
    """Return the text that a `PageBuilder` starts from. The judge must be detached."""
    return b64encode(zlib.compress(pickle.dumps((judge, opening)), 9)).decode()


class PageBuilder(Controls):
    """Answers a page's actions. It unpickles its text, so that must be the site's."""

    def __init__(self, packed: str) -> None:
        judge, opening = pickle.loads(zlib.decompress(b64decode(packed)))
        super().__init__(root_choices(judge.training), judge, opening)
        self._open_controls()

    def answer(self, *action: Any) -> dict[str, str]:
        """Do what a control asks, and return the regions, which show any error."""
        try:
            self.act(*action)
        except Exception:
            traceback.print_exc()
        return self._drawn
