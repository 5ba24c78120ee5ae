"""How often whole questions are answered rightly and wrongly, on graphs and rows that no weight was fitted to."""

from collections import Counter

import datasets
import question_sets
from datasets import report


def measure(graph, rows):
    """The numbers of rows, of right and wrong ones, and of sure answers and the right ones among them."""
    figures = graph.evaluate("search", labels=[{"text": row["text"], "answer": row["answer"]} for row in rows]).counts
    sure = figures.get("right_when_sure_rows", 0)
    counts = {verdict: round(figures[verdict] * len(rows)) for verdict in ("right", "wrong")}
    return Counter(rows=len(rows), sure=sure, sure_right=round(figures.get("right_when_sure", 0) * sure), **counts)


def line(title, counts):
    shares = counts["right"] / counts["rows"], counts["wrong"] / counts["rows"]
    report(title, counts["rows"], *shares, f"{counts['sure_right']} of {counts['sure']}")


def unseen(data):
    report("Graph", "Questions", "Right", "Wrong", "Right at a confidence of 0.9 or more")
    total = Counter()
    for asked in question_sets.small_sets(datasets.sized(question_sets.HELD_OUT, question_sets.HELD_OUT[:1])):
        with question_sets.graph_named(data, asked.graph) as graph:
            counts = measure(graph, datasets.sized(asked.rows, asked.rows[:5]))
        line(asked.name, counts)
        total += counts
    line("All", total)


def public(data):
    report("Set", "Questions", "Right", "Wrong", "Right at a confidence of 0.9 or more")
    even = {asked.name: asked.rows for asked in question_sets.answered_sets(data, odd=False)}
    for asked in question_sets.answered_sets(data, odd=True):
        with question_sets.graph_named(data, asked.graph) as graph:
            line(asked.name, measure(graph, asked.rows))
            if asked.name == "pathquestion":
                graph.train(
                    "search", labels=[{"text": row["text"], "answer": row["answer"]} for row in even[asked.name]]
                )
                line("pathquestion, trained on the even rows", measure(graph, asked.rows))
                datasets.untrain(graph)


if __name__ == "__main__":
    datasets.sections(__doc__, unseen=unseen, public=public)
