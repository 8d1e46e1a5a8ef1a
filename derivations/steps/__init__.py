"""From a loss to its gradient and its stationary point, as steps that `verdicts` has accepted."""

from derivations.steps.blocks import Step
from derivations.steps.derivation import Derivation
from derivations.steps.deriving import derive
from derivations.steps.differentiating import differentiate
from derivations.steps.formula import Formula
from derivations.steps.page import Page

__all__ = ["Derivation", "Formula", "Page", "Step", "derive", "differentiate"]
