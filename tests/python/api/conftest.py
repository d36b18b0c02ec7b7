"""Lets these tests import `api_cases`, which pytest's importlib mode would not find."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
