"""From SymPy formulas to fast, accurate NumPy solvers.

`Solver` minimises a loss, `Formulas` evaluates closed forms, and `numeric.expressions` lists what
they accept. Names load when they are first used, so importing this package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numeric.compiling.evaluation import evaluate as evaluate
    from numeric.constraints import Constraint as Constraint
    from numeric.data import Powers as Powers
    from numeric.errors import ConvergenceWarning as ConvergenceWarning
    from numeric.errors import DataError as DataError
    from numeric.errors import FormulaError as FormulaError
    from numeric.errors import NumericError as NumericError
    from numeric.errors import RankWarning as RankWarning
    from numeric.formulas import Formulas as Formulas
    from numeric.iterating.agreement import CrossCheck as CrossCheck
    from numeric.iterating.descent import Descent as Descent
    from numeric.linear.statistics import Statistics as Statistics
    from numeric.solution import Solution as Solution
    from numeric.solver import Solver as Solver
    from numeric.storage import expression_from_text as expression_from_text
    from numeric.storage import expression_to_text as expression_to_text

_MODULES = {
    "Constraint": "constraints",
    "ConvergenceWarning": "errors",
    "CrossCheck": "iterating.agreement",
    "DataError": "errors",
    "Descent": "iterating.descent",
    "FormulaError": "errors",
    "Formulas": "formulas",
    "NumericError": "errors",
    "Powers": "data",
    "RankWarning": "errors",
    "Solution": "solution",
    "Solver": "solver",
    "Statistics": "linear.statistics",
    "evaluate": "compiling.evaluation",
    "expression_from_text": "storage",
    "expression_to_text": "storage",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'numeric' has no attribute {name!r}")
    return getattr(import_module(f"numeric.{_MODULES[name]}"), name)
