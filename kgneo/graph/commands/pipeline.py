"""The commands that span the features: building, forgetting and learning."""

from typing import Annotated, Unpack

from kgneo.graph.base import Base
from kgneo.graph.declaring import READS, WRITES, Argument, Option, Pairs, Texts, command
from kgneo.graph.options import Reading, Scheduler, Tables, Time, Yes, methods
from kgneo.ingest.options import many, pairs, read_options
from kgneo.results import Report, Status

Labels = Annotated[Tables, Option("The command's input, with the right answers.", "FILE")]
TaskMethod = Annotated[str, methods("one of the command's own methods")]


class PipelineCommands(Base):
    """Build and learn"""

    @command(WRITES, "build", slow=True)
    def build(
        self,
        *,
        force: Annotated[bool, Option("Also rebuild what is up to date.")] = False,
        set: Annotated[Pairs, Option("Change a rule of the log for good, as in min-dwell=2.", "RULE=NUMBER")] = (),
        weight: Annotated[Pairs, Option("Change how much interest an action shows.", "ACTION=NUMBER")] = (),
        scheduler: Scheduler = None,
    ) -> Report:
        """Bring indexes, scores and models up to date, and write them to the graph."""
        from kgneo.pipeline.build import build
        from kgneo.pipeline.forget import train_owed

        report = build(
            self._loaded(), force, pairs(set, "--set RULE=NUMBER"), pairs(weight, "--weight ACTION=NUMBER"), scheduler
        )
        report.notes += train_owed(self.store, self.train)
        return report

    @command(READS, "status --json", slow=True)
    def status(self) -> Status:
        """Show what the graph holds, and whether `build` has work to do."""
        from kgneo.pipeline.build import status

        return status(self.store)

    @command(WRITES, "forget --user 42", slow=True, changes_with={"rebuild": False, "yes": True})
    def forget(
        self,
        *,
        user: Annotated[Texts, Option("Delete this person, their events and their effect.", "ID")] = (),
        before: Annotated[Time | None, Option("Delete the events before this.", "TIME", local=True)] = None,
        rebuild: Annotated[bool, Option("Whether to refit the models now, or at the next build.")] = True,
        yes: Yes = False,
    ) -> Report:
        """Delete a person or old events from the log, and rebuild."""
        from kgneo.pipeline.forget import forget

        return forget(self._loaded(), many(user), before, yes, self.train, rebuild)

    @command(WRITES, "train search --labels questions.tsv", slow=True)
    def train(
        self,
        task: Annotated[str, Argument("search, rank, concept, recommend, embed, push, attach or describe.")],
        *,
        labels: Labels = None,
        method: TaskMethod = "default",
        **reading: Unpack[Reading],
    ) -> Report:
        """Learn from labelled rows, or from the graph and its log. The model is stored in the graph."""
        from kgneo.ingest.labels import Given
        from kgneo.pipeline.tasks import train

        return train(self._for(task), task, Given(labels, read_options(reading), method))

    @command(READS, "evaluate link --labels questions.tsv", slow=True)
    def evaluate(
        self,
        task: Annotated[str, Argument("One that `train` takes, or link, similar, suggest or check.")],
        *,
        labels: Labels = None,
        method: TaskMethod = "default",
        **reading: Unpack[Reading],
    ) -> Report:
        """Measure a command on labelled rows, or on a held-out part of the graph and its log."""
        from kgneo.ingest.labels import Given
        from kgneo.pipeline.tasks import evaluate

        return evaluate(self._for(task), task, Given(labels, read_options(reading), method))
