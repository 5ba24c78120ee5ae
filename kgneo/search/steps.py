"""What `build` makes for answering questions."""

from kgneo.plans import schema
from kgneo.steps import Job, Step


def write_schema(job: Job) -> None:
    job.finish(schema.MODEL, schema.schema_model(job.store))


SCHEMA = Step(schema.MODEL, write_schema, reads_text=True)
