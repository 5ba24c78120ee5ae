"""Draw a relation graph as SVG."""

import math
import re
from collections import defaultdict
from xml.sax.saxutils import escape

import numpy as np
from rich.cells import cell_len, set_cell_size
from scipy.sparse.csgraph import shortest_path

from kgneo.maths.arrays import Floats
from kgneo.results import RelationGraph

EDGE_LENGTH = 210
RADIUS = 13
MARGIN = 130
LABEL_CELLS = 28
# The distance that the layout aims at is min(hops, 4) ** 0.85, which keeps far and unconnected nodes in the picture.
MAX_DISTANCE, DISTANCE_EXPONENT = 4, 0.85
ITERATIONS = 300
CENTRE_COLOUR, RELATED_COLOUR, OTHER_COLOUR = "#d9480f", "#1971c2", "#adb5bd"
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def layout(size: int, edges: list[tuple[int, int]]) -> Floats:
    """Positions whose distances follow those in the graph (stress majorisation), the same every time."""
    adjacency = np.zeros((size, size))
    for head, tail in edges:
        adjacency[head, tail] = 1
    hops = np.minimum(shortest_path(adjacency, directed=False), MAX_DISTANCE) ** DISTANCE_EXPONENT
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    points = np.random.default_rng(0).standard_normal((size, 2))
    for _ in range(ITERATIONS):
        offsets = points[:, None] - points[None]
        wanted = points[None] + offsets * (hops / np.maximum(np.linalg.norm(offsets, axis=2), 1e-9))[:, :, None]
        moved = (weights[:, :, None] * wanted).sum(1) / np.maximum(weights.sum(1), 1e-9)[:, None]
        points = (points + moved) / 2
    return np.asarray((points - points.min(0)) * EDGE_LENGTH + MARGIN)


def _text(x: float, y: float, kind: str, text: str) -> str:
    text = _NOT_XML.sub(" ", text)
    short = text if cell_len(text) <= LABEL_CELLS else set_cell_size(text, LABEL_CELLS - 1).rstrip() + "…"
    return f'<text class="{kind}" x="{x:.0f}" y="{y:.0f}"><title>{escape(text)}</title>{escape(short)}</text>'


def svg(graph: RelationGraph) -> str:
    row_of = {node.id: row for row, node in enumerate(graph.nodes)}
    labels: dict[tuple[int, int], list[str]] = defaultdict(list)
    for fact in graph.edges:
        labels[row_of[fact.head], row_of[fact.tail]].append(fact.relation_name)
    points = layout(len(row_of), list(labels))
    width, height = points.max(0) + MARGIN
    lines, texts = [], []
    for (head, tail), names in labels.items():
        start, end = points[head], points[tail]
        step = (end - start) / max(math.dist(start, end), 1) * (RADIUS + 3)
        (x1, y1), (x2, y2) = start + step, end - step
        lines.append(f'<line x1="{x1:.0f}" y1="{y1:.0f}" x2="{x2:.0f}" y2="{y2:.0f}" marker-end="url(#tip)"/>')
        # Facts that run both ways each get their label nearer their own arrowhead.
        x, y = start + (end - start) * (0.65 if (tail, head) in labels else 0.5)
        texts.append(_text(x, y + 4, "edge", ", ".join(dict.fromkeys(names))))
    colours = {result.id: RELATED_COLOUR for result in graph.results} | dict.fromkeys(graph.centres, CENTRE_COLOUR)
    for node, (x, y) in zip(graph.nodes, points, strict=True):
        colour = colours.get(node.id, OTHER_COLOUR)
        lines.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{RADIUS}" fill="{colour}"/>')
        texts.append(_text(x, y + RADIUS + 16, "node", node.name))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" font-family="sans-serif">',
            "<style>line{stroke:#adb5bd;stroke-width:1.5} .node{font-size:14px;fill:#212529}"
            " .edge{font-size:11px;fill:#6c757d}"
            " text{text-anchor:middle;paint-order:stroke;stroke:#fff;stroke-width:4px}</style>",
            '<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">'
            '<path d="M0 0L8 4L0 8z" fill="#adb5bd"/></marker>',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *lines,
            *texts,
            "</svg>\n",
        ]
    )
