"""A letter before a bracket: a product, or a call of a defined or an unknown function."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.errors import MAX_ORDER
from derivations.latex.parsing.lettering import as_script, base_of, is_mark, rebased
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_argument, is_letter, is_transpose, items_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.ellipses import DOTS
from derivations.latex.reading.instances import instance
from derivations.latex.reading.matrices import read_items
from derivations.latex.reading.powers import raise_to
from derivations.latex.reading.probability.events import SAMPLE, calls_around, is_probability
from derivations.latex.reading.shapes import guessed_shape, read_index
from derivations.latex.reading.symbols import definition, read_symbol
from derivations.latex.symbols.chance import Written, calls_in, split
from derivations.latex.symbols.given import arguments_of, numbered
from derivations.latex.symbols.names import Mention, letter_name
from derivations.latex.symbols.operators import bracket_at
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.scope import Naming, Scope
from derivations.latex.symbols.usage import EXPECTATIONS, stem
from derivations.latex.symbols.uses import applied, function_name, has_variables, names_in
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Signed,
    Syntax,
    Terms,
    Word,
    walk,
)
from derivations.terms import (
    SCALAR,
    Apply,
    At,
    Call,
    Definition,
    Derivative,
    Num,
    Stack,
    Term,
    Unsupported,
    Var,
    call,
    entrywise,
    fresh,
    to_latex,
)


def read_call(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    bracket = bracket_at(run, at + 1, "(", "[", "{")
    if bracket and (composed := _composed(run.factors[at], bracket, ctx.scope)) is not None:
        return outer_scripts(ctx, ctx.read(composed), run.factors[at + 1]), at + 2
    use = ctx.mention(run.factors[at]) if bracket else None
    if use and use.inverted.key in ctx.scope.definitions:
        use = use.inverted
    if use is None or bracket is None or not is_call(ctx, use, bracket):
        return None
    naming = ctx.scope.definitions.get(use.key)
    if naming and not naming.parameters and is_transpose(as_script(run.factors[at + 1]).sup):
        return None  # The bracket of δ (a)ᵀ is there for the transpose.
    if _parts_superscripts(ctx, use, run.factors[at + 1]):
        return None
    order, power = use.primes, use.power
    match run.factors[at]:
        case Script(base=Letter() as letter, sub=None, sup=Bracket(body=Number() as n)):
            is_function = letter.text in Usually.ONLY_FUNCTION
            if is_function and use.key not in ctx.scope.definitions and len(n.digits) == 1:
                use, order = Mention(letter, letter_name(letter, ctx.scope)), int(n.digits)
    if isinstance(power, Signed):
        ctx.unknown.add("an inverse function")
        use, power = replace(use, name=f"{use.name}^{{{to_source(power)}}}"), None
    if use.primes and use.primed.key in ctx.scope.definitions:
        use, order = use.primed, 0
    term = derived(apply(ctx, use, bracket.body), order)
    return outer_scripts(ctx, raise_to(ctx, term, power), run.factors[at + 1]), at + 2


def _parts_superscripts(ctx: Context, use: Mention, factor: Syntax) -> bool:
    """Whether the bracket of w (x^{(i)})² is only there to carry a second superscript."""
    match factor:
        case Script(base=Bracket(body=Script(sup=inner)), sup=outer) if inner and outer:
            text, scope = use.letter.text, ctx.scope
            naming = scope.definitions.get(use.key)
            is_named = isinstance(use.letter, Word) or bool(naming and naming.parameters)
            is_function = is_named or text in Usually.FUNCTION or use.name in scope.functions
            is_function |= bool(use.primes)
            return not is_function and not ctx.choose(f"{text} is a function")
    return False


def _composed(functions: Syntax, argument: Bracket, scope: Scope) -> Syntax | None:
    """(f ∘ g)(x) as f(g(x)), (f + g)(x) as f(x) + g(x), and a prime as the derivative of that."""
    match base_of(functions):
        case Bracket(body=Terms(terms=(Letter() as f, Signed(body=Letter() as g) as signed))):
            if is_argument(argument.body) and _are_functions((f, g), scope):
                first, second = (Product(argument.span, (each, argument)) for each in (f, g))
                whole = Terms(argument.span, (first, replace(signed, body=second)))
                return rebased(functions, replace(argument, body=whole))
        case Bracket(body=Product(factors=(Letter() as f, Mark(text=r"\circ"), Letter() as g))):
            if all(
                each.text in Usually.FUNCTION or each.text in scope.definitions for each in (f, g)
            ):
                inner = replace(argument, body=Product(argument.span, (g, argument)))
                return rebased(functions, replace(argument, body=Product(inner.span, (f, inner))))
    return None


def _are_functions(letters: Sequence[Letter], scope: Scope) -> bool:
    called = scope.usage.called
    return all(f.text in Usually.ONLY_FUNCTION and stem(f) in called for f in letters)


def outer_scripts(ctx: Context, term: Term, factor: Syntax) -> Term:
    """The scripts on a call's closing bracket belong to the whole call: f(x)² is (f(x))²."""
    if not isinstance(factor, Script):
        return term
    hole = Mark(factor.span, f"#{id(factor)}")
    ctx.frame.bound[hole] = term
    return ctx.read(rebased(factor, hole))


def is_call(ctx: Context, use: Mention, bracket: Bracket) -> bool:
    """Whether a letter is applied to the bracket after it: f(x), but y(1 − y)."""
    scope, inside, letter = ctx.scope, bracket.body, use.letter
    if letter in ctx.frame.bound or use.key in ctx.frame.parameters or is_transpose(use.power):
        return False
    head = use.letter if use.label is None else Script(letter.span, letter, use.label)
    if is_probability(ctx, split(head, inside)):
        return True
    if _is_order(ctx, use) and bracket.kind in ("(", "["):
        return True
    name = function_name(use, inside, scope)
    naming = scope.definitions.get(replace(use, name=name).key)
    if naming is not None and naming.parameters:
        itself = any(base_of(part) == letter and part is not inside for part in _bare(inside))
        is_plain = bracket.kind != "{" or is_argument(inside) or isinstance(letter, Word)
        return is_plain and not itself
    listed = isinstance(inside, (Listing, Chain))
    if bracket.kind != "(" and not (listed and has_variables(use, inside)):
        return isinstance(letter, Word) and naming is None and use.key not in scope.shapes
    if use.primes and not _is_matrix(ctx, use):
        return True
    if listed:
        numbers = all(isinstance(item, (Number, Signed)) for item in items_of(inside))
        return not (
            numbers and (naming or use.key in scope.shapes or letter.text in Usually.COEFFICIENT)
        )
    if use.name in scope.functions or use.name in scope.dependent:
        return is_argument(inside) or use.name in scope.functions
    if naming is not None or use.key in scope.shapes:
        is_factor = naming is None and (scope.shapes[use.key].is_typed or _is_matrix(ctx, use))
        return _only_recalls(ctx, inside) and not is_factor
    if isinstance(letter, Word) or is_letter(letter, r"\Gamma"):
        return True
    if any(base_of(part) == letter for part in _bare(inside)) or letter.text in "01I":
        return False
    return _is_likely_call(ctx, use, inside)


def _is_order(ctx: Context, use: Mention) -> bool:
    """The O, o, Θ and Ω of an order of growth."""
    scope = ctx.scope
    is_known = use.key in scope.definitions or use.key in scope.shapes or use.indices
    is_operand = use.letter.text != "O" and stem(use.letter) in scope.usage.operands
    is_sign = use.letter.text in ("O", "o", r"\Theta", r"\Omega") and not use.is_bold
    return is_sign and not is_known and not is_operand


def _is_likely_call(ctx: Context, use: Mention, inside: Syntax) -> bool:
    usage, key = ctx.scope.usage, stem(use.letter)
    text = use.letter.text
    usual = text in Usually.FUNCTION or text in Usually.DENSITY
    called, operand = key in usage.called, key in usage.operands
    if use.power is not None and not (called and (is_argument(inside) or not operand)):
        return False
    if not operand and text in Usually.ONLY_FUNCTION:
        return True
    is_likely = is_argument(inside) or (called and text in Usually.ONLY_FUNCTION)
    if is_likely or (not operand and (called or usual)):
        return not ctx.choose(f"{text} multiplies the bracket after it")
    return ctx.choose(f"{text} is a function") if called or not operand else False


def _bare(inside: Syntax) -> list[Syntax]:
    """The nodes in a bracket, without the letters that are themselves applied to something."""
    nodes = list(walk(inside))
    called = {
        id(base_of(factor))
        for node in nodes
        if isinstance(node, Product)
        for at, factor in enumerate(node.factors)
        if bracket_at(node, at + 1, "(")
    }
    return [node for node in nodes if isinstance(node, Letter) and id(node) not in called]


def _only_recalls(ctx: Context, inside: Syntax) -> bool:
    """Whether a bracket just names a variable, as in L(w) for a symbol L."""
    use = ctx.mention(inside)
    return use is not None and use.power is None


def _is_matrix(ctx: Context, use: Mention) -> bool:
    declared = ctx.scope.shapes.get(use.key)
    return bool(declared and declared.sizes) or (use.is_bold and use.is_capital)


def apply(ctx: Context, use: Mention, inside: Syntax) -> Term:
    """The call of a function, defined or not, without its primes and its power."""
    scope = ctx.scope
    use = replace(use, name=function_name(use, inside, scope), power=None, primes=0)
    if use.indices and numbered(use.name, use.indices) in scope.definitions:
        use = Mention(use.letter, numbered(use.name, use.indices))
    naming = scope.definitions.get(use.key)
    if naming is not None and not naming.parameters:
        return _at_its_variables(ctx, use, inside)
    written = split(use.letter, inside)
    if naming is not None and written.conditions and len(written.events) == len(naming.parameters):
        inside = _without_parameters(ctx, written, naming)
    elif naming is not None and not written.conditions:
        inside = _with_parameters(inside, naming, scope)
    indices = tuple(read_index(ctx, index) for index in use.indices)
    arguments = _arguments(ctx, inside)
    ctx.used.setdefault(use.key, use)
    if naming is not None and (found := definition(ctx, use.key)) is not None:
        return instance(ctx, use, found, (*indices, *arguments))
    if len(arguments) == 1 and not indices and use.name in (r"\Gamma", r"\sigma"):
        if use.name == r"\Gamma":
            return call("gamma", *arguments)
        if not ctx.choose("σ is any function"):
            ctx.taken.append("σ as the logistic function")
            return call("sigmoid", *arguments)
    if isinstance(use.letter, Word) or _is_order(ctx, use) or use.name.startswith("{"):
        ctx.unknown.add(use.letter.text)
    is_averaged = any(each.letter.text in EXPECTATIONS for each in calls_around(ctx))
    sample = [SAMPLE] * ("hat" in use.letter.accents and is_averaged)
    return unknown_call(ctx, use, (*indices, *arguments, *_label_variables(ctx, use), *sample))


def _without_parameters(ctx: Context, written: Written, naming: Naming) -> Syntax:
    """The w of g(z; w) only recalls a symbol of g's definition."""
    known = names_in(naming.body, ctx.scope)
    if not all(
        (use := ctx.mention(item)) and use.primed.name in known for item in written.conditions
    ):
        raise Unsupported(f"{naming.name} is defined with {len(naming.parameters)} arguments")
    first, *others = written.events
    return Listing(first.span, written.events, (",",) * len(others)) if others else first


def _with_parameters(inside: Syntax, naming: Naming, scope: Scope) -> Syntax:
    """h(x) leaves out the β of the definition h(x; β)."""
    found, items = applied(naming.left, scope), items_of(inside)
    full = found[1] if found else None
    if isinstance(full, Listing) and full.separators[len(items) - 1 :][:1] == (";",):
        return replace(full, items=(*items, *full.items[len(items) :]))
    return inside


def _arguments(ctx: Context, inside: Syntax) -> list[Term]:
    nodes = arguments_of(inside)
    if any(is_mark(node, r"\dots") for node in nodes):
        return [term for term in read_items(ctx, nodes, inside.span) if term != DOTS]
    return [ctx.read(node) for node in nodes]


def _label_variables(ctx: Context, use: Mention) -> list[Term]:
    """The parameters that a name such as h_θ shows, so that a derivative sees them."""
    shown = isinstance(use.label, Letter) and use.label.text in Usually.WEIGHT
    return [ctx.read(use.label)] if use.label and shown else []


def unknown_call(ctx: Context, use: Mention, arguments: tuple[Term, ...]) -> Term:
    ctx.opaque.add(use.name)
    declared = ctx.scope.shapes.get(use.key)
    if declared is not None:
        return Call(use.name, arguments, read_symbol(ctx, use).shape)
    activation = (
        use.name in Usually.ACTIVATION and len(arguments) == 1 and not arguments[0].is_scalar
    )
    is_feature = activation and _is_feature_map(ctx, use)
    other = "acts on each entry" if is_feature else "takes the whole vector"
    if activation and is_feature == ctx.choose(f"{use.name} {other}"):
        return entrywise(lambda entry: Call(use.name, (entry,)), *arguments)
    key = f"{use.key}()"
    ctx.used.setdefault(key, use)
    term = Call(use.name, arguments, guessed_shape(ctx, use, key))
    if not use.name.startswith("{"):
        ctx.keys[term] = key
    return term


def _is_feature_map(ctx: Context, use: Mention) -> bool:
    """Whether the statement has φ(x)ᵀ φ(y), where φ may have any length."""
    runs = (node for top in ctx.statement for node in walk(top) if isinstance(node, Product))
    return any(
        first == use.letter == second and is_transpose(as_script(bracket).sup)
        for run in runs
        for first, bracket, second in zip(
            run.factors, run.factors[1:], run.factors[2:], strict=False
        )
    )


def _at_its_variables(ctx: Context, use: Mention, inside: Syntax) -> Term:
    """L(w, b), where L was defined without arguments."""
    term = read_symbol(ctx, use)
    points = [ctx.mention(item) for item in items_of(inside) if not is_mark(item, r"\dots")]
    calls = (c for top in ctx.statement for c in calls_in(top) if c.letter == use.letter)
    is_varied = len({c.events for c in calls if ctx.mention(c.head) == use}) > 1  # L(u) − L(v)
    body = ctx.scope.definitions[use.key].body
    is_number = use.letter.text in Usually.DENSITY and not names_in(body, ctx.scope)
    is_own = all(point and not point.letter.accents and "*" not in point.name for point in points)
    if is_varied or is_number or not is_own:
        raise Unsupported(f"{use.name} is defined without arguments, but is given some")
    return term


def derived(term: Term, order: int) -> Term:
    """f′ or f″ at the argument of a call of f. Of a call on each entry, it is taken on each."""
    if not order:
        return term
    if isinstance(term, Stack):
        return replace(term, body=derived(term.body, order))
    if not isinstance(term, (Call, Apply)) or not term.args or order > MAX_ORDER:
        raise Unsupported("this primed function is not understood")
    *indices, point = term.args
    if any(
        not isinstance(index, Num) and to_latex(index) not in Usually.INDEX for index in indices
    ):
        raise Unsupported("a prime on a function of several variables is not understood")

    def at(value: Term) -> Term:
        variable = fresh(Var("t", value.shape), term)
        body: Term = Apply(term.name, (variable,))
        if isinstance(term, Call):
            body = Call(term.name, (*indices, variable), SCALAR if each else term.shape)
        for _ in range(order):
            body = Derivative(body, variable, sign="d")
        return At(body, (Definition(variable, value),))

    each = term.shape == point.shape
    return entrywise(at, point) if each else at(point)
