"""The default weights of linking and answering, which `benchmarks/fit_weights.py` writes."""

import json
from pathlib import Path

_WEIGHTS = json.loads(Path(__file__).with_suffix(".json").read_text("utf-8"))
LINK: dict[str, float] = _WEIGHTS["link"]
# For each language, the weights of an answer's features.
ANSWER: dict[str, dict[str, float]] = _WEIGHTS["answer"]
RANK: dict[str, float] = _WEIGHTS["rank"]
