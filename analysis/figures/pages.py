"""Self-contained HTML pages, in which every value is escaped."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from PIL import Image

ANALYSIS = Path(__file__).parents[1]
TEMPLATE_FOLDERS = (Path(__file__).with_name("templates"), ANALYSIS)  # shared ones, then the studies' own
PALETTE = matplotlib.colormaps["RdBu_r"](np.arange(256), bytes=True)[:, :3].tobytes()
PALETTE_MIDDLE = 127.5
STOP_EVERY = 15  # which divides 255, and so keeps both ends
SMALLEST_PEAK = 1e-30  # so that a blank picture is not divided by zero


def data_uri(data: bytes, kind: str) -> str:
    """An image file's bytes as an address that a page can show."""
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def embedded_svg(path: Path) -> str:
    """An SVG file as the `src` of an image."""
    return data_uri(path.read_bytes(), "svg+xml")


def signed_image(values: np.ndarray, peak: float | None = None) -> str:
    """Values (y, x) as the `src` of an image in the gallery's colours: white at zero, darkest at `peak`."""
    scaled = values / max(peak or abs(values).max(), SMALLEST_PEAK)
    levels = PALETTE_MIDDLE + PALETTE_MIDDLE * scaled.clip(-1, 1)
    image = Image.fromarray(levels.round().astype(np.uint8))
    image.putpalette(PALETTE)
    buffer = io.BytesIO()
    image.save(buffer, "png")
    return data_uri(buffer.getvalue(), "png")


def palette_stops() -> list[str]:
    """The gallery's colours from -1 to 1, in enough even steps for a colour bar."""
    colours = np.frombuffer(PALETTE, np.uint8).reshape(-1, 3)[::STOP_EVERY]
    return [f"#{colour.tobytes().hex()}" for colour in colours]


def number(value: float | None, form: str = ".2f") -> str:
    """A number as a page shows it, with a true minus sign, or a dash if there is none."""
    return "\N{EN DASH}" if value is None else format(value, form).replace("-", "\N{MINUS SIGN}")


def write_page(template: str, path: Path, **values: Any) -> None:
    """Fill a template: a shared one such as "cells.html", or a study's own such as "claims/report.html"."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE_FOLDERS), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["number"] = number
    page = environment.get_template(template).render(values)
    path.write_text(page, encoding="utf-8", errors="backslashreplace")
