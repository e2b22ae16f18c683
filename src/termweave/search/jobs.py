"""What search is asked, and what it answers."""

import math
from dataclasses import dataclass, field

from termweave.decoding import AlignmentLayer, Floats, Source, Tokens
from termweave.search.allocators import Allocator
from termweave.search.constraints import Constraint


@dataclass(frozen=True, slots=True)
class Job:
    source: Source
    end: int
    max_length: int  # free tokens before the end mark; those of the constraints come on top
    banned: Tokens = ()
    constraints: tuple[Constraint, ...] = ()
    forbidden: tuple[Tokens, ...] = ()
    allocator: Allocator = Allocator.PLAIN
    n_best: int = 1
    prefix: Tokens = ()  # what the translation begins with; outside the score, `max_length` and the constraints


@dataclass(frozen=True, slots=True)
class Settings:
    """What all jobs of a batch share."""

    beam: int = 4
    margin: float | None = 1.5  # prune hypotheses this far below their bank's best; None keeps the full beam
    length_exponent: float = 1.0
    inference_mask: bool = False  # let the plug-in distribution raise only the tokens that a hypothesis expects
    view: AlignmentLayer = field(default_factory=AlignmentLayer)

    def margin_for(self, job: Job) -> float:
        """An n-best list needs the full beam."""
        return self.margin if self.margin is not None and job.n_best == 1 else math.inf


@dataclass(frozen=True, slots=True)
class Hypothesis:
    tokens: Tokens  # with the job's prefix, without the start and end marks
    score: float  # the log-probability, with the end mark's, divided by length ** length_exponent
    attention: Floats  # [tokens, source tokens]
