"""Self-contained HTML pages, in which every value is escaped."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from PIL import Image

PALETTE = matplotlib.colormaps["RdBu_r"](np.arange(256), bytes=True)[:, :3].tobytes()


def data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def embedded_svg(path: Path) -> str:
    return data_uri(path.read_bytes(), "svg+xml")


def signed_image(values: np.ndarray, peak: float | None = None) -> str:
    """A 2-D array as a PNG in the gallery's colours, white at zero."""
    scaled = values / max(peak or abs(values).max(), 1e-30)
    image, buffer = (
        Image.fromarray((127.5 + 127.5 * scaled.clip(-1, 1)).round().astype(np.uint8)),
        io.BytesIO(),
    )
    image.putpalette(PALETTE)
    image.save(buffer, "png")
    return data_uri(buffer.getvalue(), "png")


def number(value: float | None, form: str = ".2f") -> str:
    return "\N{EN DASH}" if value is None else format(value, form).replace("-", "\N{MINUS SIGN}")


def write_page(template: str, path: Path, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analysis"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["number"] = number
    path.write_text(
        environment.get_template(template).render(values), encoding="utf-8", errors="backslashreplace"
    )
