"""The commands that say what is hot."""

from typing import Annotated

from kgneo.graph.base import Base
from kgneo.graph.declaring import READS, Argument, Bounds, Option, Texts, command
from kgneo.graph.options import MOST_REMOTE_RESULTS, K, Language, Time, Types, Where, methods
from kgneo.ingest.options import language_of, many
from kgneo.results import Concept, Results, Topic, Trending


class TrendCommands(Base):
    """Trends"""

    @command(READS, "trending --trend rising", columns=("at",))
    def trending(
        self,
        at: Annotated[
            Time | None, Option("Use only the events before this.  [default: the log's end]", "TIME", local=True)
        ] = None,
        *,
        method: Annotated[
            str, methods("pagerank, xing-ghorbani, newton, or users to rank people by reposts", local=True)
        ] = "default",
        trend: Annotated[
            str | None, Option("Only these, the fastest first.", choices=("rising", "steady", "falling"))
        ] = None,
        language: Language = None,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Trending:
        """List the hottest items, each with its users over the last two weeks."""
        from kgneo.trends.trending import trending

        return trending(self._loaded(k), at, method, trend, k, self._selection(type, where), language_of(language))

    @command(READS, "topics 'science fiction'", columns=("text",))
    def topics(
        self,
        text: Annotated[str | None, Argument("A query to find topics near.")] = None,
        *,
        method: Annotated[str, methods("lda, or k-means over tfidf, word2vec or doc2vec", local=True)] = "default",
        count: Annotated[
            int | None, Option("Form this many topics now, instead of using the last build's.", local=True)
        ] = None,
        items: Annotated[
            int | None,
            Option(
                "How many items to list for each topic.  [default in JSON: all, or 20 with TEXT]",
                remote_bounds=Bounds(1, MOST_REMOTE_RESULTS, default=10),
            ),
        ] = None,
        k: K = 10,
        type: Types = (),
        where: Where = (),
    ) -> Results[Topic]:
        """List the hottest topics, or expand a query to the hot topics nearby."""
        from kgneo.trends.topics import topics

        return topics(self._loaded(k), text, method, count, items, k, self._selection(type, where))

    @command(READS, "concept 省油的车有哪些 '省油的家用车排行榜 汽车网'", columns=("query", "titles"))
    def concept(
        self,
        query: Annotated[str, Argument("What someone searched for.")],
        titles: Annotated[Texts, Argument("The titles that they clicked.")] = (),
        *,
        method: Annotated[str, methods("pattern, alignment, crf or giant", local=True)] = "default",
        k: K = 10,
    ) -> Concept:
        """Find the concept that a query and its clicked titles express. Nothing need be loaded."""
        from kgneo.trends.concept import concept

        return concept(self._any(k), query, many(titles), method, k)
