"""Derivatives written with ∇, ∂_x or a prime, which often leave their variable unsaid."""

from dataclasses import replace

from derivations.latex.errors import MAX_ORDER
from derivations.latex.parsing.lettering import as_script, base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, is_letter, is_transpose, items_of
from derivations.latex.reading.calls import apply, derived, outer_scripts
from derivations.latex.reading.context import Context
from derivations.latex.reading.derivatives import (
    chained,
    differentiate,
    operand_end,
    order_of,
    variable,
)
from derivations.latex.reading.matrices import block
from derivations.latex.reading.probability.events import is_probability_at
from derivations.latex.reading.symbols import read_symbol
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.operators import bracket_at
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.uses import mentions
from derivations.latex.symbols.words import is_quotient, separate, span_of
from derivations.latex.syntax import Command, Letter, Product, Syntax, walk
from derivations.terms import (
    At,
    Call,
    Definition,
    Derivative,
    Term,
    Transpose,
    Unsupported,
    Var,
    free,
    fresh,
    to_text,
    unfold_all,
)
from derivations.terms import walk as walk_terms
from derivations.terms.chance import Prob, found_in


def read_gradient(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    r"""`\nabla_w`, `\nabla^2`, `\partial_x`, and `\nabla f(a)` without a variable."""
    factor = run.factors[at]
    head = as_script(factor)
    nabla = is_mark(base_of(factor), r"\nabla")
    if not nabla and not (is_mark(base_of(factor), r"\partial") and head.sub):
        return None
    row = is_transpose(head.sup)
    order = 1 if row else order_of(head)
    for place in (at + 1, at + 2) if nabla else ():  # ∇ log p(x)ᵀ is the gradient, transposed.
        if _is_number_at(ctx, run, place) and is_transpose(as_script(run.factors[place + 1]).sup):
            plain = (*run.factors[: place + 1], base_of(run.factors[place + 1]))
            term, end = read_gradient(ctx, replace(run, factors=plain), at) or (None, 0)
            if term is not None and end == place + 2:
                return Transpose(term), end
    if head.sub is not None:
        end = operand_end(ctx, run, at + 1)
        nodes = items_of(head.sub) if nabla else separate(head.sub, ctx.scope).factors
        variables = [variable(ctx, node) for node in nodes]
        operand = span_of(run, at + 1, end)
        if nabla and len(variables) > 1 and order == 1:
            parts = [[differentiate(ctx, operand, [each], "nabla")] for each in variables]
            return block(ctx, parts), end
        variables = variables * order if len(variables) == 1 else variables
        term = differentiate(ctx, operand, variables, "nabla" if nabla else "partial")
    elif (
        at + 1 < len(run.factors)
        and (use := ctx.mention(run.factors[at + 1]))
        and (point := bracket_at(run, at + 2, "("))
        and use.power is None
        and not is_probability_at(ctx, run, at + 1)
    ):
        term, end = _gradient_at(ctx, apply(ctx, use, point.body), order), at + 3
        term = outer_scripts(ctx, term, run.factors[at + 2])
    else:
        end = operand_end(ctx, run, at + 1)
        body = ctx.read(span_of(run, at + 1, end))
        if isinstance(body, Call):
            term = _gradient_at(ctx, body, order)
        else:
            term = chained(ctx, body, [(_sole_variable(ctx, body, True), False)] * order, "nabla")
    return (Transpose(term) if row else term), end


def _is_number_at(ctx: Context, run: Product, at: int) -> bool:
    """Whether a probability or an objective stands there with its bracket."""
    letter = base_of(run.factors[at]) if bracket_at(run, at + 1, "(") else None
    is_objective = isinstance(letter, Letter) and letter.text in Usually.OBJECTIVE
    use = ctx.mention(run.factors[at]) if is_objective else None
    if use and not use.is_bold and as_script(run.factors[at - 1]).sub:
        naming = ctx.scope.definitions.get(use.key)
        return use.key not in ctx.scope.shapes and not (naming and use.letter.text == "f")
    return is_probability_at(ctx, run, at)


def _gradient_at(ctx: Context, call: Term, order: int) -> Term:
    """The gradient or the Hessian of a function by all its arguments, at those arguments."""
    if not isinstance(call, Call):
        return chained(ctx, call, [(_sole_variable(ctx, call, True), False)] * order, "nabla")
    indices = {Var(name) for name in ctx.scope.usage.indices}
    slots: list[Term] = []
    for argument in call.args:
        position = argument in indices and len(call.args) > 1 and not slots
        slots.append(argument if position else fresh(Var("u", argument.shape), call, *slots))
    pairs = [
        (s, got) for s, got in zip(slots, call.args, strict=True) if isinstance(s, Var) and s != got
    ]
    generic = replace(call, args=tuple(slots))
    if len(pairs) == 1:
        term = chained(ctx, generic, [(pairs[0][0], False)] * order, "nabla")
    elif order > 2:
        raise Unsupported("a derivative of this order is not a matrix")
    else:
        firsts = [Derivative(generic, slot) for slot, _ in pairs]
        seconds = [[Derivative(first, slot) for slot, _ in pairs] for first in firsts]
        term = block(ctx, [[first] for first in firsts] if order == 1 else seconds)
    return At(term, tuple(Definition(*pair) for pair in pairs))


def _sole_variable(ctx: Context, body: Term, vector: bool = False) -> Var:
    """The variable of a derivative that names none."""
    definitions = [ctx.current(found) for found in ctx.definitions.values() if found is not None]
    (unfolded,) = unfold_all([ctx.current(body)], definitions)
    symbols = free(unfolded)
    found = [n for n in walk_terms(unfolded) if isinstance(n, Var) and n.symbol in symbols]
    found = [var for var in found if not var.indices]
    conditions = [o.value for prob in found_in(Prob, unfolded) for o in prob.right]
    found = [var for var in found if var in conditions and var.name[:1] == "\\"] or found
    if vector and any(not var.is_scalar for var in found):
        found = [var for var in found if not var.is_scalar]
    habits = (Usually.WEIGHT, Usually.VARIABLE) if vector else (Usually.VARIABLE, Usually.WEIGHT)
    letters = {var: ctx.used[var.name].letter.text for var in found if var.name in ctx.used}
    likely = [
        v for habit in habits for text in habit.letters for v in found if letters.get(v) == text
    ]
    is_constant = not vector and found == [unfolded] and letters.get(found[0]) in Usually.CONSTANT
    if len(found) == 1 and not is_constant:
        return found[0]
    if not likely and vector:
        raise Unsupported("the variable of the gradient is not clear")
    first = likely[0] if likely else Var("x")
    others = (var for var in found if var != first)
    chosen = next((v for v in others if ctx.choose(f"the derivative is by {to_text(v)}")), first)
    ctx.taken += [f"the derivative by {to_text(chosen)}"] * (len(found) > 1)
    return chosen


def _differentiated_by(ctx: Context) -> str | None:
    """The x of the one d/dx in the statement, by which its primes then differentiate too."""
    fractions = (n for top in ctx.statement for n in walk(top) if isinstance(n, Command))
    below = (factors_of(n.arguments[1]) for n in fractions if n.name == r"\frac" and is_quotient(n))
    names = {to_source(base_of(parts[-1])) for parts in below if is_letter(parts[0], "d")}
    return names.pop() if len(names) == 1 else None


def read_primed(ctx: Context, subject: Mention | Syntax, primes: int = 0) -> Term:
    """A prime without an argument: a transpose, a derivative, or part of a name."""
    if isinstance(subject, Mention):
        use, scope = subject, ctx.scope
        primes, plain = use.primes, replace(use, primes=0, power=None)
        if use.primed.key in scope.definitions or use.primed.key in scope.shapes:
            return read_symbol(ctx, use.primed)
        declared = scope.shapes.get(plain.key)
        matrix = bool(declared and declared.sizes) or (use.is_bold and use.is_capital)
        if matrix and primes == 1 and not ctx.choose(f"{use.name}' is a symbol of its own"):
            return Transpose(read_symbol(ctx, plain))
        naming = scope.definitions.get(plain.key)
        varies = bool(scope.dependent.get(use.name)) or ctx.knows("primes", "derive")
        by = _differentiated_by(ctx) if naming is None else None
        varies |= by is not None and by != use.name
        if naming is None and not varies:
            return read_symbol(ctx, use.primed)
        if naming and not naming.parameters and not varies:
            names = {each.letter.text for each in mentions(naming.body, scope)}
            is_curve = not names.isdisjoint(Usually.VARIABLE.letters[:2]) and not use.indices
            other = "a symbol of its own" if is_curve else "a derivative"
            if is_curve == ctx.choose(f"{use.name}' is {other}"):
                return read_symbol(ctx, use.primed)
        body = read_symbol(ctx, plain)
        has_one_variable = naming is not None and len(naming.parameters) == 1 and body.is_scalar
        if has_one_variable and isinstance(body, Call) and body.args[-1].is_scalar:
            return derived(body, primes)
        if naming is None:
            name = scope.dependent.get(use.name, (by or "x",))[0]
            ctx.learn("varies", use.name)
            return chained(ctx, body, [(Var(name), False)] * primes, "d")
    else:
        body = ctx.read(subject)
    if not body.is_scalar and primes == 1:
        return Transpose(body)
    if not isinstance(subject, Mention):
        ctx.learn("primes", "derive")
    varying = [v for v in walk_terms(body) if isinstance(v, Var) and ctx.knows("varies", v.name)]
    wrt = Var("x") if varying else _sole_variable(ctx, body)
    return chained(ctx, body, [(wrt, False)] * min(primes, MAX_ORDER + 1), "d")
