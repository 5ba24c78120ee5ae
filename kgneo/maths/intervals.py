"""The 95% interval of a share."""

import math

Z95 = 1.96


def wilson(rate: float, count: float) -> list[float]:
    centre = rate + Z95**2 / (2 * count)
    spread = Z95 * math.sqrt(rate * (1 - rate) / count + Z95**2 / (4 * count**2))
    return [min(max((centre + sign * spread) / (1 + Z95**2 / count), 0.0), 1.0) for sign in (-1, 1)]
