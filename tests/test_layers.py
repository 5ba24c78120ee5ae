import ast
from pathlib import Path

import kgneo

# A folder imports only those after it. `Graph.serve` is the one exception: it starts the server that calls `Graph`.
ORDER = """cli web graph demo evaluate ontology maintain recommend audit search describe topics behaviour explore link
ingest store server maths text language results""".split()


def test_imports_point_one_way():
    root, upward = Path(kgneo.__file__).parent, set()
    for folder in ORDER:
        for path in (root / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                imported = (getattr(node, "module", None) or "").split(".") if isinstance(node, ast.ImportFrom) else []
                if imported[1:2] and imported[0] == "kgneo" and imported[1] in ORDER[: ORDER.index(folder)]:
                    upward.add((folder, imported[1]))
    assert {one.name for one in root.iterdir() if (one / "__init__.py").exists()} == set(ORDER)
    assert upward == {("graph", "web")}
