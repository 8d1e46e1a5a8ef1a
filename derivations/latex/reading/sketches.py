"""A quick reading of a relation that differs in one place from one that was read with care.

It keeps the shapes, the choices and the definitions of that one, and the terms of the nodes that
the two share. So it is only a guess, and whatever it suggests is read again in full.
"""

from derivations.latex.reading.context import Context
from derivations.latex.reading.propositions import read_condition
from derivations.latex.reading.readings import Reading, attempts, read_in
from derivations.latex.symbols.scope import Scope
from derivations.latex.syntax import Chain
from derivations.terms import Claim, DerivationsError, ShapeError


class Sketcher:
    """`claim` is the likeliest reading of `chain`."""

    def __init__(self, chain: Chain, scope: Scope) -> None:
        def read(ctx: Context) -> tuple[Context, Reading]:
            ctx.known = {}
            return ctx, read_in(ctx, lambda ctx: read_condition(ctx, chain))

        self._context, reading = next(attempts(read, scope, (chain,)))
        self.claim = reading.claim

    def sketch(self, chain: Chain) -> Claim | None:
        """The claim without its facts, or None if the chain calls for other kinds of symbol.

        A chain that fits only if more sizes are equal is ill-formed.
        """
        base, ctx = self._context, self._context.fork()
        try:
            statement = read_condition(ctx, chain)
        except DerivationsError:
            if not ctx.stale:
                raise
        if not ctx.stale:
            return None if ctx.double_signs else Claim(statement, (), self.claim.definitions)
        free = (size for size in base.inferred.letters.values() if base.size(size) == size)
        sizes = [now for size in free if (now := ctx.size(size)) != 1]
        if len(set(sizes)) < len(sizes):
            raise ShapeError("sizes that were independent would have to be equal")
        return None
