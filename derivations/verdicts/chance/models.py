"""Facts that state a model: a factorisation, or a formula for one of its probabilities."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Term, Var, to_text
from derivations.terms.chance import (
    Follows,
    Given,
    Independent,
    Outcome,
    Over,
    Prob,
    found_in,
    has_any,
    outcome,
    replaced,
    rewritten,
    variable_of,
)
from derivations.terms.densities import LAWS, Density
from derivations.terms.optima import Optimum
from derivations.terms.places import place
from derivations.verdicts.chance.named import by_kernels, has_closed_means
from derivations.verdicts.chance.simplifying import is_product
from derivations.verdicts.reductions import Decide, Facts, doubted, is_proved, is_settled, only_if
from derivations.verdicts.result import Result


class Formula(NamedTuple):
    """`head` is `body`, at all values of its outcomes and of the `indices`."""

    head: Prob
    body: Term
    indices: tuple[Var, ...] = ()


def by_model(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """What the rules of probability do not give alone may follow from the stated formulas."""
    if not found_in(Prob, statement):
        return _without_formulas(statement, facts, decide)
    said = [fact for fact in facts if not _is_positivity(fact)]
    plain = tuple(each for fact in said for each in factorisation(fact) or [fact])
    formulas = {fact: found for fact in plain if (found := _formula(fact))}
    laws = {fact: found for fact in found_in(Follows, *plain) if (found := _law(fact, statement))}
    if plain == facts and not formulas and not laws:
        return None
    rest = tuple(f for f in plain if f not in formulas and not laws.keys() & t.walk(f))
    if found_in(t.Expect, statement):
        rest += tuple(t.Is(fact.term, "random") for fact in laws)
    if hidden := _optimised_in(statement, [*formulas.values(), *laws.values()]):
        known = [*formulas.values(), *laws.values()]
        explicit = rewritten(statement, lambda node: _explicit(node, known))
        if has_any(Prob, explicit):
            raise t.Unsupported(f"how the probabilities depend on {hidden} is not understood")
        return decide(explicit, rest)
    if moved := _varied_laws(statement, laws):
        explicit = rewritten(statement, lambda node: _explicit(node, list(laws.values())))
        if has_any(Prob, explicit):
            raise t.Unsupported(f"how the law of {to_text(moved[0].term)} varies is not understood")
        return decide(explicit, (*rest, *moved))
    general = decide(statement, rest)
    if is_proved(general) and not has_any(Over | t.Integral, statement):
        return general
    stated = [found for fact, found in formulas.items() if not is_proved(decide(fact, rest))]
    stated += laws.values()
    explicit = rewritten(statement, lambda node: _explicit(node, stated))
    if is_proved(general) and not _have_one_support(stated, statement):
        return only_if(general, "the stated laws are positive on one fixed set")
    if is_proved(general):
        # That it adds up to 1 is no longer a given, if a formula says all there is to say.
        is_open = has_any(Prob, explicit) or all(isinstance(f.body, Density) for f in stated)
        own = general if is_open else decide(explicit, rest)
        return own if is_settled(own) else only_if(general, "the stated densities are normalised")
    if not any(_may_bear_on(formula, statement) for formula in stated):
        return general
    remaining = found_in(Prob, explicit, *rest)
    tied = [f for f in stated if not _is_chain(f) and _constrains(f, remaining)]
    doubt = f"what {to_text(tied[0].head)} implies here is not understood" if tied else None
    if explicit == statement:
        return doubted(general, doubt)
    means = tuple(f for f in plain if isinstance(f, Follows) and found_in(t.Expect, explicit))
    means = means if not found_in(Prob, explicit) else ()
    result = doubted(decide(explicit, rest + means), doubt)
    if pair := _taken_apart(statement, stated, rest):
        return only_if(result, f"{pair[0]} and {pair[1]} are drawn independently")
    return result


def _without_formulas(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """A claim without probabilities has no use for them, until its means are written as sums."""
    idle = {fact: found for fact in facts if (found := _formula(fact))}
    if not idle or has_any(Given, statement):
        return None
    averaged = {variable_of(v).name: v for v in found_in(Var, *found_in(t.Expect, statement))}
    used = [f for f in idle.values() if any(o.variable.name in averaged for o in f.head.left)]
    rest = tuple(fact for fact in facts if fact not in idle)
    if is_proved(result := decide(statement, rest)) or not used:
        return result
    laws = tuple(fact for formula in used for fact in _as_law(formula, averaged))
    if laws and has_closed_means(statement, rest + laws):
        closed = by_kernels(statement, rest + laws, decide)
        if closed and is_settled(closed):
            return closed
    return doubted(result, f"{to_text(used[0].head)} is not used in a mean")


def _as_law(formula: Formula, averaged: dict[str, Var]) -> Iterator[Prop]:
    """p(y | x) = N(y | x, 1) as Y ∼ N(x, 1), where x is random."""
    head, body, _ = formula
    if head.family == "p" and isinstance(body, Density) and _is_general(head) and not head.left[1:]:
        x = averaged[head.left[0].variable.name]
        if body.point == head.left[0].value and not x.indices and x.shape == body.point.shape:
            yield Follows(x, replace(body, point=x))
            yield from (t.Is(o.value, "random") for o in head.right)


def _taken_apart(statement: Prop, formulas: list[Formula], facts: Facts) -> tuple[str, str] | None:
    """Two variables whose laws were multiplied, though neither is drawn from the other and no fact
    calls them independent."""
    said = [
        [{v.name for v in side} for side in (fact.left, fact.right)]
        for fact in found_in(Independent, *facts)
    ]
    for prob in found_in(Prob, statement):
        own = [formula for formula in formulas if formula.head.family == prob.family]
        if _explicit(prob, own) == prob or any(_instance(each, prob) for each in own):
            continue
        by_name = _by_name(own[::-1])
        names = _ancestors([o.variable.name for o in prob.outcomes], by_name)
        for a, b in combinations(filter(by_name.__contains__, names), 2):
            is_drawn = a in _ancestors([b], by_name) or b in _ancestors([a], by_name)
            is_said = any((a in x and b in y) or (a in y and b in x) for x, y in said)
            if not (is_drawn or is_said):
                one, other = (to_text(by_name[x].head.left[0].variable) for x in (a, b))
                return one, other
    return None


def _by_name(formulas: list[Formula]) -> dict[str, Formula]:
    """The first formula for each variable."""
    return {f.head.left[0].variable.name: f for f in reversed(formulas) if len(f.head.left) == 1}


def _ancestors(names: list[str], formulas: dict[str, Formula]) -> list[str]:
    """Some variables, and all that their formulas are conditioned on."""
    names = list(dict.fromkeys(names))
    for name in names:  # It grows by the parents.
        parents = formulas[name].head.right if name in formulas else ()
        names += [o.variable.name for o in parents if o.variable.name not in names]
    return names


def _optimised_in(statement: Prop, formulas: list[Formula]) -> str | None:
    """An unknown of an optimum that a stated probability has, but not in its brackets."""
    for node in found_in(Optimum, statement):
        letters = {
            (p.family, o.variable.letter)
            for p in found_in(Prob, node)
            if node.index.symbol not in t.free(p)
            for o in p.left
        }
        for head, body, _ in formulas:
            is_used = any((head.family, o.variable.letter) in letters for o in head.left)
            if is_used and node.index.symbol in t.free(body) - t.free(head):
                return to_text(node.index)
    return None


def _varied_laws(statement: Prop, laws: Iterable[Follows]) -> list[Follows]:
    """Those that have a parameter by which a plain mean is differentiated."""
    derivatives = [d for d in found_in(t.Derivative, statement) if has_any(t.Expect, d)]
    varied = t.free(*(t.root(d.wrt) for d in derivatives))
    return [law for law in laws if varied & t.free(law) - t.free(law.term)]


def _have_one_support(formulas: list[Formula], statement: Prop) -> bool:
    """Whether the named laws of each variable agree on its range, and no derivative moves that."""
    varied = {t.root(d.wrt).symbol for d in found_in(t.Derivative, statement)}
    seen: dict[Term, tuple[Term, Term]] = {}
    for density in found_in(Density, statement, *(formula.body for formula in formulas)):
        if support := LAWS[density.law].support:
            ends = support(*density.parameters)
            if varied & t.free(*ends) or seen.setdefault(density.point, ends) != ends:
                return False
    return True


def _is_positivity(fact: Prop) -> bool:
    """p(x) > 0, which holds of every table."""
    match fact:
        case t.Relation(">" | ">=" | "!=", Prob(), t.Num(0)):
            return True
    return False


def _may_bear_on(formula: Formula, statement: Prop) -> bool:
    """A claim among probabilities that shows nothing of a formula does not rest on it."""
    values = t.free(*(o.value for o in formula.head.outcomes))
    sides = [side for side in statement.children if isinstance(side, Term)]
    is_general = len(sides) == 2 and all(has_any(Prob, side) for side in sides)
    if not is_general or has_any(Prob, formula.body) or not values & t.free(formula.body):
        return True
    if any(isinstance(o.value, t.Num) for p in found_in(Prob, statement) for o in p.left):
        return True  # It shows a value of the support.
    bare = rewritten(statement, lambda node: t.ONE if isinstance(node, Prob) else node)
    parents = (node for node in t.walk(bare) if not isinstance(node, (Over, Optimum)))
    used = t.free(*(child for node in parents for child in node.children if isinstance(child, Var)))
    return not used.isdisjoint(t.free(formula.body))


def _constrains(formula: Formula, probs: list[Prob]) -> bool:
    """Whether some probabilities are not free, given the formula. p(x | θ) is, given p(θ)."""
    own = {o.variable.letter for o in formula.head.left}
    sides = [
        [{o.variable.letter for o in side} for side in (prob.left, prob.right)]
        for prob in probs
        if prob.family == formula.head.family
    ]
    below = set().union(*(left for left, right in sides if own & right))
    return any(own & left or (below & left and not own & right) for left, right in sides)


def _is_chain(formula: Formula) -> bool:
    """Whether it factorises a sequence. That holds where all is independent, as it is in any
    counterexample about sequences."""
    families = {prob.family for prob in found_in(Prob, formula.body)}
    is_sequence = any(o.variable.last for o in formula.head.left)
    return is_sequence and is_product(formula.body) and families == {formula.head.family}


def by_recursion(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Q(s, a) = r + γ Σ p(s′ | s, a) V(s′) holds at every s and a, though V leads back to Q."""
    for fact in facts:
        match fact:
            case t.Relation("=", t.Call(args=args) as head, body) if has_any(Over, body):
                is_general = all(isinstance(arg, Var) and arg in t.walk(body) for arg in args)
                if is_general and head in t.walk(statement):
                    rest = tuple(other for other in facts if other != fact)
                    once = replaced(statement, head, body)
                    reason = f"how {to_text(head)} depends on itself is not understood"
                    return doubted(
                        decide(once, rest), reason if t.free(body) >= t.free(head) else None
                    )
    return None


def factorisation(fact: Prop) -> list[Prop]:
    """p(x, y, z) = p(x) p(y | x) p(z | y) says that z is independent of x, given y."""
    if not isinstance(fact, t.Relation) or fact.sign != "=":
        return []
    for whole, side in ((fact.left, fact.right), (fact.right, fact.left)):
        parts = list(side.factors) if isinstance(side, t.Mul) else [side]
        probs = [prob for prob in (whole, *parts) if isinstance(prob, Prob) and _is_general(prob)]
        is_product = len(probs) == len(parts) + 1 and len({prob.family for prob in probs}) == 1
        if is_product and (found := _dropped(probs[0], probs[1:])):
            return [each for each in found if each.right]
    return []


def _is_general(prob: Prob) -> bool:
    """Whether each outcome has a symbol of its own for a value, so that it speaks of all values."""
    values = [o.value for o in prob.outcomes if isinstance(o.value, Var) and not o.variable.last]
    return len(set(values)) == len(prob.outcomes) and prob.outcomes == prob.events + prob.conditions


def _dropped(whole: Prob, parts: list[Prob]) -> list[Independent]:
    known, found = list(whole.right), []
    while parts:
        ready = next((part for part in parts if set(part.right) <= set(known)), None)
        if ready is None or not set(ready.left) <= set(whole.left) - set(known):
            return []
        sides = ready.left, [o for o in known if o not in ready.right], ready.right
        left, right, given = (tuple(o.variable for o in side) for side in sides)
        found.append(Independent(left, right, given, whole.family))
        known += ready.left
        parts = [part for k, part in enumerate(parts) if k != parts.index(ready)]
    return found if set(known) == set(whole.outcomes) else []


def _formula(fact: Prop) -> Formula | None:
    """P(A) = 0.3 is no formula, but a plain fact: it speaks of one value."""
    indices: tuple[Var, ...] = ()
    while isinstance(fact, t.ForAll):
        indices, fact = (*indices, fact.index), fact.body
    match fact:
        case t.Relation("=", Prob() as head, body) if head not in t.walk(body):
            is_value = head.is_mass or any(isinstance(o.value, t.Num) for o in head.left)
            is_value &= not t.free(body) & t.free(*(o.value for o in head.outcomes))
            if not is_value and head.outcomes == head.events + head.conditions:
                return Formula(head, body, indices)
    return None


def _law(fact: Follows, statement: Prop) -> Formula | None:
    """x ∼ N(μ, 1) gives p(x), or p(x | μ) where μ is random itself."""
    if not isinstance(fact.law, Density):
        return None
    random = {o.variable.name for prob in found_in(Prob, statement) for o in prob.left}
    parameters = (outcome(var) for var in found_in(Var, *fact.law.parameters))
    given = tuple(o for o in parameters if o.variable.name in random)
    indices = tuple(index for index in fact.term.indices if isinstance(index, Var))
    return Formula(Prob("p", (outcome(fact.term),), given), fact.law, indices)


def _explicit(node: Node, formulas: list[Formula]) -> Node:
    """A stated probability by its formula, and any other as a ratio of sums of their product."""
    if not isinstance(node, Prob) or node.outcomes != node.events + node.conditions:
        return node
    own = [formula for formula in reversed(formulas) if formula.head.family == node.family]
    if node.is_mass and any(o != outcome(o.value) for o in node.left):  # P(X = 0) is no density.
        own = [f for f in own if not isinstance(f.body, Density) or LAWS[f.body.law].is_discrete]
    for formula in own:
        if (found := _instance(formula, node)) is not None:
            return found
    by_name = _by_name(own)
    if any(o.variable.indices for o in node.outcomes) or not node.left:
        return node
    above, below = (_marginal(some, node, by_name) for some in (node.outcomes, node.right))
    if above is None or below is None or not {o.variable.name for o in node.left} <= set(by_name):
        return node
    return above if below == t.ONE else t.Div(above, below)


def _marginal(known: tuple[Outcome, ...], prob: Prob, formulas: dict[str, Formula]) -> Term | None:
    values = {o.variable.name: o.value for o in known}
    names = _ancestors(list(values), formulas)
    used = [formulas[name] for name in names if name in formulas]
    written = {o.variable.name: o for formula in used for o in formula.head.outcomes}
    if not all(_is_general(f.head) and not found_in(Prob, f.body) for f in used):
        return None
    # A condition that the model does not mention may tell of anything.
    if any(name not in formulas and name not in values for name in names) or (
        known == prob.outcomes and not all(name in written for name in values)
    ):
        return None
    hidden = {
        name: t.fresh(Var(written[name].variable.label, written[name].value.shape), prob)
        for name in names
        if name not in values
    }
    values |= hidden
    total = t.mul(*(_at(f, [values[o.variable.name] for o in f.head.outcomes]) for f in used))
    for name, index in hidden.items():
        body = formulas[name].body
        is_sum = isinstance(body, Density) and LAWS[body.law].is_discrete
        total = Over(index, written[name].variable, None, total, "sum" if is_sum else "mean")
    return total


def _instance(formula: Formula, use: Prob) -> Term | None:
    """The formula at the values of `use`, which may also name the parameters in its body."""
    if len(use.left) == len(formula.head.left) == 1 and _is_value(use.left[0], formula):
        named = Outcome(formula.head.left[0].variable, use.left[0].value)
        use = replace(use, events=(named,))
    for moved in _shifts(formula, use):
        keys = {_key(o): o for o in use.outcomes}
        extra = [o for o in use.right if _key(o) not in map(_key, moved.head.right)]
        if (
            set(map(_key, moved.head.left)) == set(map(_key, use.left))
            and set(map(_key, moved.head.right)) <= set(map(_key, use.right))
            and all(_is_parameter(o, moved) for o in extra)
            and all(_fits(o, keys[_key(o)]) for o in moved.head.outcomes)
        ):
            return _at(moved, [keys[_key(o)].value for o in moved.head.outcomes])
    return None


def _is_value(written: Outcome, formula: Formula) -> bool:
    """The 1 of p(1 | θ), and the b of π(b | s) = f(b)/Σ_b f(b), name no variable of their own."""
    own = formula.head.left[0].value
    sums = (n for n in found_in(Over, formula.body) if n.variable == written.variable)
    return not written.variable.label or (
        isinstance(own, Var)
        and any(t.substitute(n.body, {n.index: own}) in t.walk(formula.body) for n in sums)
    )


def _is_parameter(condition: Outcome, formula: Formula) -> bool:
    return condition == outcome(condition.value) and condition.value in t.walk(formula.body)


def _fits(general: Outcome, particular: Outcome) -> bool:
    if isinstance(general.value, t.Num) or general.variable.last:
        return general.value == particular.value
    return general.value.shape == particular.value.shape


def _key(written: Outcome) -> tuple[object, ...]:
    variable = written.variable
    return variable.name, *(place(i) for i in (*variable.indices, variable.last) if i)


def _shifts(formula: Formula, use: Prob) -> Iterator[Formula]:
    yield formula
    own, other = (prob.left[0].variable.indices for prob in (formula.head, use))
    if len(own) == len(other) == 1 and len(formula.indices) == 1:
        value = place(other[0]).moved(-place(own[0]).offset).term
        head, body = (t.substitute(part, {formula.indices[0]: value}) for part in formula[:2])
        yield Formula(head, body)  # type: ignore[arg-type]


def _at(formula: Formula, values: list[Term]) -> Term:
    pairs = [
        (o.value, v) for o, v in zip(formula.head.outcomes, values, strict=True) if o.value != v
    ]
    if any(old.shape != new.shape for old, new in pairs):
        raise t.Unsupported(f"{to_text(formula.head)} is stated for another shape")
    holes = {old: Var(f"h{OWN}{k}", old.shape) for k, (old, _) in enumerate(pairs)}
    plain = {old: hole for old, hole in holes.items() if isinstance(old, Var) and not old.indices}
    body = rewritten(
        t.substitute(formula.body, plain), lambda n: n if n in plain else holes.get(n, n)
    )
    if any(t.free(old) & t.free(body) for old in holes if not isinstance(old, Var)):
        raise t.Unsupported(f"{to_text(formula.head)} is not stated for each value")
    return t.substitute(body, {holes[old]: new for old, new in pairs})
