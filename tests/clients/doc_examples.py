"""The Python examples of the docs, for tests to run."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
