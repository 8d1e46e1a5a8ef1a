"""A letter or a word, with its bracket, as a probability, a density or a measure of information."""

from derivations.latex.parsing.lettering import as_script, base_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.functionals import read_functional
from derivations.latex.reading.probability.cumulative import read_cumulative
from derivations.latex.reading.probability.events import is_probability
from derivations.latex.reading.probability.information import read_information
from derivations.latex.reading.probability.masses import read_probability
from derivations.latex.reading.probability.named import read_density
from derivations.latex.symbols.chance import split
from derivations.latex.symbols.operators import bracket_at
from derivations.latex.syntax import Letter, Number, Product, Word
from derivations.terms import Pow, Term


def read_chance(ctx: Context, run: Product, at: int) -> Term | None:
    """The term of the factor at a position and the bracket after it, without that one's scripts."""
    head, bracket = run.factors[at], bracket_at(run, at + 1, "(", "[", "{")
    if bracket is None or not isinstance(base_of(head), (Letter, Word)):
        return None
    call = split(head, bracket.body)
    if not is_probability(ctx, call):
        if (own := read_functional(ctx, head, bracket.body)) is not None:
            return own
        return read_density(ctx, call) or read_information(ctx, call) or read_cumulative(ctx, call)
    term, power = read_probability(ctx, call), as_script(head).sup
    return Pow(term, ctx.read(power)) if isinstance(power, Number) else term
