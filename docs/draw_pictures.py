"""Run the tutorial, and keep small copies of the pictures that it shows."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

DOCS = Path(__file__).resolve().parent
TUTORIAL = DOCS / "tutorial.md"
LARGEST_PX = (1300, 1000)

with TemporaryDirectory() as folder:
    subprocess.run([sys.executable, DOCS.parent / "tests/snippets.py", folder, TUTORIAL], check=True)
    for name in re.findall(r"\(pictures/(.+?)\)", TUTORIAL.read_text(encoding="utf-8")):
        picture = Image.open(Path(folder, "tutorial", name)).convert("RGB")
        picture.thumbnail(LARGEST_PX, Image.Resampling.LANCZOS)
        picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3).save(
            DOCS / "pictures" / name, optimize=True
        )
