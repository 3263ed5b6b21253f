"""Where the shipped models and the demo data lie."""

from pathlib import Path

MODELS = Path(__file__).parent / "models"
DEMO = Path(__file__).parent / "demo"
DEMO_CATALOG = DEMO / "catalog.tsv"
