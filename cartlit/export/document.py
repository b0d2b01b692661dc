"""The envelope of a saved model: its version, its checksum, and the file itself."""

import hashlib
import os
import secrets
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import orjson

FORMAT = "cartlit"
VERSION = 3


def packed(content: Any) -> Any:
    """Return `content` with each non-empty list of numbers as a float64 array."""
    if isinstance(content, dict):
        return {key: packed(value) for key, value in content.items()}
    if isinstance(content, np.ndarray):
        return np.asarray(content, np.float64) if len(content) else []
    if not isinstance(content, list):
        return content
    if content and set(map(type, content)) <= {int, float}:
        return np.array(content, np.float64)
    return [packed(item) for item in content]


def checksum(content: Any) -> str:
    """Return a digest of packed content that no choice of JSON spelling changes."""
    digest, waiting = hashlib.sha256(), [content]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict):
            digest.update(b"o%d:" % len(item))
            for key in sorted(item, reverse=True):
                waiting += [item[key], key]
        elif isinstance(item, list):
            digest.update(b"l%d:" % len(item))
            waiting += reversed(item)
        elif isinstance(item, str):
            digest.update(b"s%d:%b" % (len(item.encode()), item.encode()))
        elif item is None or isinstance(item, bool):
            digest.update(orjson.dumps(item))
        else:
            numbers = np.asarray(np.add(item, 0.0), "<f8")  # -0 becomes 0
            digest.update(b"a%d:" % numbers.size if numbers.ndim else b"d")
            digest.update(numbers.tobytes())
    return digest.hexdigest()


def write_document(path: Path, model: dict[str, Any], digest: str) -> None:
    """Write a model's file, so that `path` holds either all of it or what it held."""
    document = {"format": FORMAT, "version": VERSION, "sha256": digest, "model": model}
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    path = path.resolve()
    draft = path.with_name(f".cartlit-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.is_file():
                shutil.copymode(path, draft)
            file.write(orjson.dumps(document, option=options))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def read_document(path: Path) -> tuple[int, Any]:
    """Return a file's version and packed model, if they and the checksum are right."""
    try:
        document = orjson.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"it is cut short, or is not UTF-8 JSON ({error})") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("it is not a cartlit model")
    version = document["version"]
    if type(version) is not int or version < 1:
        raise ValueError(f"{version!r} is not a format version")
    if version > VERSION:
        raise ValueError(
            f"it has format {version}, and this cartlit reads up to format {VERSION}. "
            "Upgrade cartlit"
        )
    model = packed(document["model"])
    if checksum(model) != document["sha256"]:
        raise ValueError("its checksum is wrong, so it was edited or damaged")
    return version, model
