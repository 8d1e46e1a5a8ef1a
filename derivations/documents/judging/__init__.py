"""One finding for each relation of a document, in stages that do not write to each other.

    resolving → definitions, premises → roles → case_making → attempts → evidence → findings

`prepare` does all that needs no engine. Each attempt stands alone, so attempts can be shared out
between processes and kept for the next run.
"""

from derivations.documents.judging.plan import Plan, prepare

__all__ = ["Plan", "prepare"]
