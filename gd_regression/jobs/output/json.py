"""Read the small text files that people edit, and read and write our versioned JSON."""

import json
from pathlib import Path
from typing import Any

from gd_regression.support.errors import InputError, refuse_above
from gd_regression.tables.formats.files import encoding_of

MAX_BYTES = 50_000_000


def read_text(path: Path, what: str) -> str:
    """The file's text, in any encoding that a table may have."""
    try:
        refuse_above(MAX_BYTES, path.stat().st_size, f"bytes in {path}", f"Check that it is the {what}.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path of the {what}.") from None
    try:
        return content.decode(encoding_of(content) or "utf-8")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text. Check that it is the {what}, and save it as UTF-8.") from None


def read_json(path: Path, what: str, newest: int, remedy: str) -> dict[str, Any]:
    """One of our files, of any format up to the newest."""
    text = read_text(path, what)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or not a {what}: it is not JSON ({error}). {remedy}") from None
    if not isinstance(content, dict) or type(content.get("format")) is not int or content["format"] < 1:
        raise InputError(f"{path} is not a {what}: it has no format number. {remedy}")
    if content["format"] > newest:
        raise InputError(
            f"{path} has format {content['format']}, newer than this version's {newest}. Upgrade to read it."
        )
    return content


def json_text(value: Any, *, ascii_only: bool = True, indent: str = "") -> str:
    """Indented JSON in which a list of plain values keeps to one line."""
    inner = indent + "  "

    def text(item: Any) -> str:
        return json_text(item, ascii_only=ascii_only, indent=inner)

    if isinstance(value, dict) and value:
        return "{\n" + ",\n".join(f"{inner}{text(key)}: {text(item)}" for key, item in value.items()) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return "[\n" + ",\n".join(inner + text(item) for item in value) + f"\n{indent}]"
    return json.dumps(value, allow_nan=False, ensure_ascii=ascii_only)
