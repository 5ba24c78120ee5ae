"""What `build` makes for linking."""

from kgneo.linking import lexicon
from kgneo.steps import Job, Step


def write_lexicon(job: Job) -> None:
    job.finish("lexicon", lexicon.fit(job.store, job.graph))


LEXICON = Step("lexicon", write_lexicon, reads_text=True)
