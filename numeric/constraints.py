"""What is given beside a loss: conditions on its data, and constraints on its unknowns."""

from dataclasses import dataclass

from sympy import Expr, sympify

from numeric.errors import FormulaError

RELATIONS = ("=", ">=", ">", "!=", "definite", "semidefinite", "integer")


@dataclass(frozen=True)
class Constraint:
    """`expression` stands in `relation` to 0, entry by entry and for every value of a free index.

    A square matrix may instead be "definite" or "semidefinite", and anything may be "integer".
    `text` stands for the constraint in messages.

    >>> from sympy.abc import w
    >>> Constraint(1 - w**2, ">=").text
    '1 - w**2 >= 0'
    """

    expression: Expr
    relation: str
    text: str = ""

    def __post_init__(self) -> None:
        if self.relation not in RELATIONS:
            raise FormulaError(f"{self.relation!r} is none of {', '.join(RELATIONS)}")
        object.__setattr__(self, "expression", sympify(self.expression, strict=True))
        said = f"is {self.relation}" if self.relation.isalpha() else f"{self.relation} 0"
        object.__setattr__(self, "text", self.text or f"{self.expression} {said}")
