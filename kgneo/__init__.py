"""Search and exploration, with reasons, for a Neo4j knowledge graph. Start with `kgneo.connect()`."""

from kgneo.errors import ConfirmationError, InputError, KgneoError, NotFoundError, ServerError
from kgneo.graph import Graph, connect

__all__ = ["ConfirmationError", "Graph", "InputError", "KgneoError", "NotFoundError", "ServerError", "connect"]
