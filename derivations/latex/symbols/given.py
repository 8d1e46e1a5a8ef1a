"""What a statement says when it is taken as given: a shape, a definition or a fact."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.parsing.lettering import as_script, base_of, is_mark, product
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import (
    factors_of,
    is_composition,
    is_letter,
    is_transpose,
    items_of,
    limit_indices,
)
from derivations.latex.symbols import chance
from derivations.latex.symbols.names import Mention, letter_name, mention
from derivations.latex.symbols.operators import is_free_in
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.scope import (
    Declaration,
    Dependence,
    Fact,
    Given,
    Naming,
    Random,
    Scope,
)
from derivations.latex.symbols.usage import stem
from derivations.latex.symbols.uses import applied, function_name, mentions
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Empty,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Sign,
    Signed,
    Syntax,
    Terms,
    Text,
    Word,
    parts,
    relate,
    walk,
)
from derivations.terms import FUNCTIONS

_BUILT_IN = {
    "E",
    "Var",
    "var",
    "Cov",
    "cov",
    "tr",
    "Tr",
    "trace",
    "det",
    "Det",
    "diag",
    "rank",
    "vec",
    "eig",
} | {
    spelling[1:] for row in FUNCTIONS.values() for spelling in row.spellings if spelling[0] == "\\"
}


def classify(chain: Chain, scope: Scope, qualifiers: Sequence[Chain] = ()) -> list[Given]:
    r"""What a chain says if it is taken as given. The scope does not change.

    >>> from derivations.latex import parse
    >>> for text in (r"x \in \mathbb{R}^n", "p_i = e^{z_i}", "A = A^T"):
    ...     print(type(*classify(parse(text).statements[0].chain, Scope())).__name__)
    Declaration
    Naming
    Fact
    """
    found: list[Given] = []
    conditional = any(q.signs and q.signs[0].kind in ("!=", "<", ">") for q in qualifiers)
    for link in chain.links:
        (left, right), sign = link.sides, link.signs[0]
        for subject in _subjects(left, sign):
            single = relate(subject, sign, right)
            if sign.kind == "in":
                found += _membership(single, scope)
            elif sign.kind == "sim":
                found += _distribution(single, scope)
            elif sign.kind == "=" and (by_entries := _by_entries(single, scope)):
                found.append(by_entries)
            elif sign.kind == "=" and not conditional and (named := _naming(single, scope)):
                found.append(named)
            else:
                found.append(Fact(single, tuple(qualifiers)))
    return found


def quality(subject: Syntax, words: str) -> Fact:
    """The fact that a matrix is "symmetric", "invertible", "positive definite" and the like."""
    return Fact(relate(subject, Sign(subject.span, "is"), Text(subject.span, words)))


def _subjects(left: Syntax, sign: Sign) -> Sequence[Syntax]:
    if sign.kind == "perp" or chance.split(left, left).has_bar:
        return [left]
    if sign.kind == "sim" and isinstance(left, Bracket):
        left = left.body
    return members_of(left)


def members_of(left: Syntax) -> Sequence[Syntax]:
    r"""`a, b > 0` speaks of each. `x_1, \dots, x_n > 0` speaks of x_i."""
    items = items_of(left)
    if any(is_mark(item, r"\dots") for item in items) and isinstance(items[0], Script):
        first, index = items[0], Letter(left.span, "i")
        if isinstance(first.sup, Bracket):
            return [replace(first, sup=replace(first.sup, body=index))]
        return [replace(first, sub=index)]
    return items


def _membership(chain: Chain, scope: Scope) -> list[Given]:
    subject, space = chain.sides
    use = mention(subject, scope)
    base, sizes = split_space(space)
    if use is None or use.power is not None or sizes is None:
        return [Fact(chain)]
    if any(isinstance(index, Mark) for index in use.indices):
        return []
    use = use.primed
    shape = Declaration(use.name, sizes, len(use.lower), to_source(chain), len(use.raised))
    if isinstance(base, Letter) and base.text == "R" and not (sizes or use.indices):
        return [shape, quality(subject, "any real number")]
    if isinstance(base, Letter) and base.text in "RC":
        return [replace(shape, is_complex=base.text == "C")]
    return [shape, Fact(chain)]


def split_space(space: Syntax) -> tuple[Syntax, tuple[Syntax, ...] | None]:
    r"""The set of the entries and the sizes in `\mathbb{R}_+^{n \times d}`. None for other sets."""
    base = base_of(space)
    numeric = isinstance(base, Letter) and base.text in "RNZQS" and not base.accents
    if isinstance(base, Letter) and (base.font == "cal" or (base.text != "R" and not base.font)):
        numeric = base.text == "R"
    numeric |= isinstance(base, Letter) and base.text == "C" and base.font == "bb"
    if not (numeric or isinstance(base, Bracket)):
        return space, None
    if not isinstance(space, Script) or space.sup is None or is_mark(space.sup, "+", "*"):
        return space, ()
    entries = replace(space, sup=None) if space.sub else space.base
    if isinstance(base, Letter) and base.text == "S":
        return entries, (space.sup, space.sup)
    sizes = space.sup.items if isinstance(space.sup, Listing) else _sizes(space.sup)
    return (entries, sizes) if sizes else (space, None)


def _sizes(node: Syntax) -> tuple[Syntax, ...]:
    """The sizes in `n × d`. The sign binds least, so `r × n − r` has r and n − r."""
    sizes: list[list[Syntax]] = [[]]
    for term in node.terms if isinstance(node, Terms) else (node,):
        runs: list[list[Syntax]] = [[]]
        for factor in factors_of(term.body if isinstance(term, Signed) else term):
            if is_mark(factor, r"\times", "*") or (is_letter(factor, "x") and runs[-1]):
                runs.append([])
            else:
                runs[-1].append(factor)
        if not all(runs):
            return ()
        first, *others = (product(run, set()) for run in runs)
        sizes[-1].append(replace(term, body=first) if isinstance(term, Signed) else first)
        sizes += ([other] for other in others)
    return tuple(Terms(node.span, tuple(size)) if size[1:] else size[0] for size in sizes)


def _by_entries(chain: Chain, scope: Scope) -> Given | None:
    """A = (a_ij) only names the entries, while K = [k(x_i, x_j)]_ij and [K]_ij = … define them."""
    match chain.sides:
        case Script(base=Bracket(kind="(" | "[", body=Letter() as whole), sup=None) as entry, body:
            if not isinstance(body, Empty) and whole not in walk(body) and not entry.primes:
                return _naming(relate(replace(entry, base=whole), chain.signs[0], body), scope)
        case Letter() as whole, Bracket(kind="(" | "[") | Script(
            base=Bracket(kind="(" | "[")
        ) as body:
            inside, sub = parts(base_of(body))[0], as_script(body).sub
            use, places = mention(inside, scope), limit_indices(sub)
            if use and use.letter.text.lower() == whole.text.lower() and use.power is None:
                if (
                    len(use.lower) in (1, 2)
                    and all(type(i) is Letter for i in use.lower)
                    and not use.raised
                ):
                    sizes, name = (None,) * len(use.lower), letter_name(whole, scope)
                    return Declaration(name, sizes, source=to_source(chain))
            elif (
                len(places) == 2
                and all(is_free_in(i, inside) for i in places)
                and not is_transpose(as_script(body).sup)
            ):
                entry = Script(whole.span, whole, Listing(whole.span, tuple(places), (",",)))
                return _naming(relate(entry, chain.signs[0], inside), scope)
    return None


def _distribution(chain: Chain, scope: Scope) -> list[Given]:
    use = mention(chain.sides[0], scope)
    if use is None or use.power is not None:
        return [Fact(chain)]
    match chain.sides[1]:
        case Bracket(kind="(", body=Listing(items=(mean, variance))):  # ε ∼ (0, σ²I)
            span, inside = chain.span, Bracket(chain.span, "(", chain.sides[0])
            heads: list[Syntax] = [Letter(span, "E", "bb"), Word(span, "Var")]
            moments = zip(heads, (mean, variance), strict=True)
            facts = (relate(Product(span, (f, inside)), Sign(span, "="), v) for f, v in moments)
            return [Random(use.primed.name), *map(Fact, facts)]
    law = applied(chain.sides[1], scope)
    unnamed = law is not None and (law[1] is None or law[0].letter.text in ("p", "q", "P"))
    unnamed &= not any(map(chance.is_greek, walk(chain.sides[1])))
    return [Random(use.primed.name), *([] if unnamed else [Fact(chain)])]


def _naming(chain: Chain, scope: Scope) -> Naming | Dependence | None:
    left, body = chain.sides
    found = applied(left, scope)
    if found is None or isinstance(body, Empty) or "|" in getattr(body, "separators", ()):
        return None
    use, inside = found
    if inside is not None:
        return _function(use, inside, chain, scope)
    use = use.primed
    if use.letter.text in "01" or (is_letter(use.letter, "I") and _has_transpose(body)):
        return None
    match applied(body, scope):
        case (same, variables) if same.key == use.key and variables is not None:
            names = [mention(item, scope) for item in items_of(variables)]
            if all(names):
                return Dependence(use.name, tuple(name.name for name in names if name))
    if use.power is not None:
        return _power(use, chain, scope)
    if is_composition(body) and not use.indices:  # h = g ∘ f defines h(x).
        point = Bracket(body.span, "(", x := Letter(body.span, "x"))
        left, body = (Product(f.span, (f, point)) for f in (left, Bracket(body.span, "(", body)))
        return Naming(use.name, left, body, use.key, (x,))
    key = _key(use, body, scope)
    if key is None or any(_is_same(use, other, key) for other in mentions(body, scope)):
        return None
    return Naming(use.name, left, body, key)


def _has_transpose(node: Syntax) -> bool:
    """Whether I = … is said of matrices, where it is an equation and no definition of I."""
    return any(isinstance(part, Script) and is_transpose(part.sup) for part in walk(node))


def _is_same(use: Mention, other: Mention, key: str) -> bool:
    """Whether a definition's body falls under the definition itself."""
    if other.key != use.key:
        return False
    fixed = key != use.key and all(isinstance(index, Number) for index in other.indices)
    return not fixed or other.indices == use.indices


def _key(use: Mention, body: Syntax, scope: Scope) -> str | None:
    """The key of a template (p_i) or of one member (x_1); None for x_{t+1}, x_{ii} or x_n."""
    letters = [index for index in use.indices if not isinstance(index, Number)]
    counters = scope.usage.superscripts.get(stem(use.letter), set()) & {"l", r"\ell"}
    if counters and any(is_letter(index, "L") for index in use.raised):
        return None  # Beside δ^{(l)}, δ^{(L)} is of the last layer alone.
    for index in letters:
        if not isinstance(index, Letter) or letters.count(index) > 1:
            return None
        if index.text not in scope.usage.indices and index not in walk(body):
            return None
    if (
        letters
        and not any(index in walk(body) for index in letters)
        and _has_free_index(body, scope)
    ):
        return None  # z_j = w_i x_i leaves a sum unwritten.
    if len(letters) == len(use.indices):
        return use.key
    return use.key + ",".join(i.digits if isinstance(i, Number) else "" for i in use.indices)


def _has_free_index(body: Syntax, scope: Scope) -> bool:
    indices = (index for use in mentions(body, scope) for index in use.indices)
    return any(is_letter(i, *Usually.ENTRY.letters) and is_free_in(i, body) for i in indices)


def _power(use: Mention, chain: Chain, scope: Scope) -> Naming | None:
    """s² = … defines s², and in a text that counts steps so does w¹ = … ."""
    left, body = chain.sides
    if not isinstance(use.power, Number) or use.indices:
        return None
    declared = scope.shapes.get(use.key)
    stepped = stem(use.letter) in scope.usage.iterated
    if not stepped and (use.power.digits != "2" or (declared and declared.sizes)):
        return None
    for other in mentions(body, scope):
        if other.key == use.key and (not stepped or other.power == use.power):
            return None
    name = f"{use.name}^{{{use.power.digits}}}"
    return Naming(name, left, body, name)


def _function(use: Mention, inside: Syntax, chain: Chain, scope: Scope) -> Naming | None:
    left, body = chain.sides
    if chance.states_rule(left, body):
        return None
    built_in = use.letter.text in _BUILT_IN and use.letter.text not in (r"\Gamma", "E")
    if use.letter.text == "E":
        built_in = bool(use.letter.font or scope.random) or to_source(left).endswith("]")
        built_in |= is_letter(base_of(inside), *Usually.RANDOM.letters)
    declared = scope.shapes.get(use.key)
    use = use if built_in else use.inverted
    if use.primes or use.power is not None or built_in or (declared and declared.sizes):
        return None
    parameters = arguments_of(inside)
    if len(set(parameters)) < len(parameters) or not all(
        _is_parameter(parameter, body, scope) for parameter in parameters
    ):
        return None
    name = function_name(use, inside, scope)
    if any(o.name == name and o.indices == use.indices for o in mentions(body, scope)):
        return None
    if any(other.key == use.key for other in mentions(inside, scope)):  # x_t(x_0, ε)
        return None
    if not all(isinstance(index, Letter) for index in use.indices):
        name = numbered(name, use.indices)
        return Naming(name, left, body, name, parameters) if name else None
    return Naming(name, left, body, replace(use, name=name).key, parameters)


def numbered(name: str, indices: Sequence[Syntax]) -> str:
    """The name of f_1, where f_i is a family of functions; "" unless all indices are numbers."""
    digits = [index.digits for index in indices if isinstance(index, Number)]
    return f"{name}_{{{','.join(digits)}}}" if len(digits) == len(indices) else ""


def arguments_of(inside: Syntax) -> tuple[Syntax, ...]:
    """The values in a call's brackets. Those of the event X = x are x and any index of X."""
    found: list[Syntax] = []
    for item in items_of(inside):
        if not isinstance(item, Chain):
            found.append(item)
            continue
        subject = item.sides[0]
        if isinstance(subject, Script):
            script = [part for part in (subject.sub, subject.sup) if part is not None]
            found += [part.body if isinstance(part, Bracket) else part for part in script]
        elif not isinstance(subject, Letter | Word):
            found.append(subject)
        found += item.sides[1:]
    return tuple(found)


def _is_parameter(node: Syntax, body: Syntax, scope: Scope) -> bool:
    """f(x*) = 0 and f(x_0) = c speak of one point, unless the body varies with it."""
    use = mention(node, scope)
    if use is None:
        return False
    is_start = use.numbers[:1] == (Number(node.span, "0"),)
    is_case = use.is_capital and isinstance(as_script(node).sub, Number)  # p(H_1)
    is_law = use.letter.text in Usually.DENSITY and stem(use.letter) in scope.usage.called  # H(p)
    point = is_start or is_case or is_law or "*" in use.name
    point |= bool(set(use.letter.accents) - {"vec"})
    if use.indices and not point:  # Neither does f(x_i) = y_i say what f is elsewhere.
        uses = mentions(body, scope)
        point = not any(other.name == use.name for other in uses) and any(
            set(other.indices) & set(use.indices) for other in uses
        )
    squared = use.power is None or use.power == Number(node.span, "2")
    return squared and (not point or any(other.name == use.name for other in mentions(body, scope)))
