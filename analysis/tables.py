"""Tables that a spreadsheet opens safely."""

import csv
import math
from collections.abc import Mapping, Sequence
from typing import Any

from capture.support import AnyPath, staged_file


def field_text(value: Any) -> str:
    """A quote keeps a spreadsheet from running text as a formula. What is undefined stays empty."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if isinstance(value, int):
        return str(value).lower()
    return f"{value:.6g}" if value is not None and math.isfinite(value) else ""


def write_table(rows: Sequence[Mapping[str, Any]], path: AnyPath, *, force: bool = False) -> None:
    with (
        staged_file(path, [".csv"], force) as scratch,
        scratch.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file,
    ):
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows({name: field_text(value) for name, value in row.items()} for row in rows)
