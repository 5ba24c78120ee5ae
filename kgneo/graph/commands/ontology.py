"""The commands that extend the taxonomy."""

from typing import Annotated

from kgneo.graph.base import Base
from kgneo.graph.declaring import READS, WRITES, Argument, Option, Texts, command
from kgneo.graph.options import K, Types, Where
from kgneo.ingest.options import many
from kgneo.results import Parent, Proposal, Report, Results


class OntologyCommands(Base):
    """Extend the taxonomy"""

    @command(READS, "attach 'war film' --description 'a film about a war'", columns=("text", "description"))
    def attach(
        self,
        text: Annotated[str, Argument("The new term.")],
        description: Annotated[str | None, Argument("What the term means.", or_option=True)] = None,
        *,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Results[Parent]:
        """Find where a new term belongs in the taxonomy. Nothing is changed."""
        from kgneo.ontology.attach import attach

        return attach(self._loaded(k), text, description, k, self._selection(type, where))

    @command(WRITES, "propose", slow=True)
    def propose(self, *, k: K = 10) -> Results[Proposal]:
        """List new terms from queries and titles, each with its likeliest parent.

        They are stored apart from the facts.
        """
        from kgneo.ontology.proposals import propose

        return propose(self._loaded(k), k)

    @command(WRITES, "accept 'nolan films' --parent Film")
    def accept(
        self,
        terms: Annotated[Texts, Argument("Terms that `propose` listed.")],
        *,
        parent: Annotated[str | None, Option("Instead of the proposed one.", "ENTITY")] = None,
        reject: Annotated[bool, Option("Never propose these again.")] = False,
    ) -> Report:
        """Make proposed terms concepts of the graph."""
        from kgneo.loading.rows import add_rows
        from kgneo.ontology.proposals import accept

        return accept(self._loaded(), many(terms), parent, reject, add_rows)
