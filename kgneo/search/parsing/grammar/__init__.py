"""The rules by which phrases join. Importing a module registers its rules."""

from kgneo.search.parsing.grammar import measures, rankings, sets, steps, tallies, unnamed, values
from kgneo.search.parsing.grammar.rules import JOINING, RAISING

__all__ = ["JOINING", "RAISING", "measures", "rankings", "sets", "steps", "tallies", "unnamed", "values"]
