"""Where `bench/run` put the programs that are not on `PATH`."""

import os
from pathlib import Path

SKILLRACK = Path(os.environ["SKILLRACK"]).resolve()
AGNIX = Path(os.environ["AGNIX"])
FASTMCP = [Path(os.environ["FASTMCP_PYTHON"]), Path(__file__).with_name("fastmcp_peer.py")]
KNEO_PYTHON = Path(os.environ["KNEO_PYTHON"])
"""It has both `kneo-agent` and our wheel."""
