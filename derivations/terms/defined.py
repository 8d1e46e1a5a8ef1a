"""Nodes that carry their own meaning, so that a new one needs no rule in any engine.

`unfold` replaces each by its expansion, and the side conditions of a proof list its domain.
"""

from __future__ import annotations

from typing import Any, ClassVar, TypeVar, cast

from derivations.terms.nodes import Provided, Var
from derivations.terms.printing import Described
from derivations.terms.statements import And
from derivations.terms.symbols import fresh
from derivations.terms.tree import Node, Term, remembered

N = TypeVar("N", bound=Node)


class Defined(Described):
    """A node that is defined by other nodes. Its expansion exists throughout its domain."""

    is_positive: ClassVar[bool] = False  # by its nature, so that no condition need say so

    def expansion(self) -> Node:
        """What the node stands for. It may hold other defined nodes. Its children have no
        definitions left in them. One that `verdicts` settles before the engines is itself."""
        raise NotImplementedError

    def own_index(self, name: str = r"\iota") -> Var:
        """An index for the expansion to bind. An index makes an integer of every symbol of its
        name in the claim, so the name is one that no author can type."""
        return fresh(Var(name + "°"), self)


def expanded(node: N) -> N:
    """The tree with every defined node replaced, innermost first."""
    return cast(N, _expanded(node)) if has_defined(node) else node


@remembered
def has_defined(node: Node) -> bool:
    return isinstance(node, Defined) or any(map(has_defined, node.children))


@remembered
def _expanded(node: Any) -> Node:
    node = node.map(_expanded)
    if not isinstance(node, Defined) or (meaning := node.expansion()) is node:
        return cast(Node, node)
    body, domain = _expanded(meaning), tuple(map(expanded, node.domain()))
    return Provided(body, And(domain)) if domain and isinstance(body, Term) else body
