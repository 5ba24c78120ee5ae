"""The commands that judge facts."""

from pathlib import Path
from typing import Annotated, Unpack

from kgneo.errors import InputError
from kgneo.graph.base import Base
from kgneo.graph.declaring import READS, RECORDS, WRITES, Argument, Option, command
from kgneo.graph.options import K, Reading, Scheduler, Tables, Types, Where, methods
from kgneo.ingest.options import read_options
from kgneo.language.messages import message
from kgneo.results import Audit, Checked, Report

Head = Annotated[str, Argument("The fact's head, by id or name.")]
Relation = Annotated[str, Argument("Its relation.")]
Tail = Annotated[str, Argument("Its tail.")]


def _require_audit(graph: Base) -> None:
    """Without a stored audit, `check` would fit one."""
    from kgneo.store import models

    if "audit" not in models.fingerprints(graph.store):
        raise InputError(message("commands.not_audited"))


class AuditCommands(Base):
    """Audit"""

    @command(WRITES, "audit --report audit.html", slow=True, reads_with={"last": True})
    def audit(
        self,
        *,
        method: Annotated[
            str, methods("transe, transh, transd, distmult, complex, simple, rotate, ckrl, caged or kgttm", local=True)
        ] = "default",
        threshold: Annotated[
            str | None,
            Option("For those: lambda0, lambda1, lambda1-prime, z-score, globalopt, mixture.", "NAME", local=True),
        ] = None,
        importance: Annotated[str, Option("Weigh facts by structure or by relation.", "NAME")] = "uniform",
        sample: Annotated[
            int | None, Option("Draw this many facts for a person to judge, as CSV.", "N", local=True)
        ] = None,
        output: Annotated[
            str | Path | None, Option("Write the sample here, and not to standard output.", "FILE.csv", short="-o")
        ] = None,
        labels: Annotated[Tables, Option("A judged sample: head, relation, tail, label.", "FILE")] = None,
        report: Annotated[str | Path | None, Option("Also write a report, with plots.", "FILE.html")] = None,
        last: Annotated[bool, Option("Show the last audit, though the facts may have changed.")] = False,
        scheduler: Scheduler = None,
        k: K = 10,
        type: Types = (),
        where: Where = (),
        **reading: Unpack[Reading],
    ) -> Audit:
        """Estimate the graph's accuracy, and list the most suspect facts. No fact is changed."""
        from kgneo.audit.audit import Request, audit

        request = Request(method, threshold, importance, sample, output, labels, report, last, scheduler)
        return audit(self._loaded(k), request, read_options(reading), k, self._selection(type, where))

    @command(
        READS,
        "check Inception director 'James Cameron'",
        columns=("head", "relation", "tail"),
        remote_check=_require_audit,
    )
    def check(self, head: Head, relation: Relation, tail: Tail) -> Checked:
        """Say how likely a fact is, whether or not the graph has it."""
        from kgneo.audit.check import check

        return check(self._loaded(), head, relation, tail)

    @command(RECORDS, "judge Inception director Nolan --right", private=True)
    def judge(
        self,
        head: Head,
        relation: Relation,
        tail: Tail,
        *,
        right: Annotated[bool, Option("Your verdict.", opposite="--wrong")],
    ) -> Report:
        """Record your verdict on a fact. Later audits keep it."""
        from kgneo.audit.check import judge

        return judge(self._loaded(), head, relation, tail, right)
