"""The default weights of linking and answering, which `benchmarks/fit_weights.py` writes."""

import json
from pathlib import Path

_WEIGHTS = json.loads(Path(__file__).with_suffix(".json").read_text("utf-8"))
# The features of a link, under the part of the score that each is shown in.
LINK_PARTS: dict[str, dict[str, float]] = _WEIGHTS["link"]
LINK = {name: weight for part in LINK_PARTS.values() for name, weight in part.items()}
# For each language, the weights of an answer's features.
ANSWER: dict[str, dict[str, float]] = _WEIGHTS["answer"]
RANK: dict[str, float] = _WEIGHTS["rank"]
