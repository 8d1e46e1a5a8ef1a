"""An inequality drawn from earlier ones: at the right points, summed, or applied again and again.

The prover adds and scales hypotheses. This finds the instances of them that it needs.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, permutations, product

from derivations import terms as t
from derivations.terms import Node, Prop, Relation, Term, Var, to_text
from derivations.terms.chance import found_in, has_any, rewritten
from derivations.terms.places import place
from derivations.terms.universals import Always, Curved
from derivations.verdicts.chance.gaussians import factors
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    is_positive,
    is_proved,
    is_refuted,
    one_by_one,
    with_sizes,
)
from derivations.verdicts.result import Result, Verdict

MAX_INSTANCES = 12


def by_instances(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    general = [fact for fact in facts if has_any(Always | Curved, fact)]
    if not general:
        return None
    rest = tuple(fact for fact in facts if fact not in general)
    names = {symbol.name for symbol in t.free(statement, *rest) if symbol.is_function}
    curves = [c for c in found_in(Curved, *general) if c.function in names]
    rules = found_in(Always, *general)
    rest += tuple(Relation(">", c.constant, t.ZERO) for c in curves if c.constant)
    plain = decide(statement, rest)
    if is_proved(plain) or not (curves or rules):
        return plain
    if not rules and (example := _on_quadratics(statement, rest, curves, decide)):
        return example
    stepped = _stepped(statement, rest)
    stated: list[Curved | Always] = [*curves, *rules]
    found = [each for curve in curves for each in _jensen(curve, stepped, rest, decide)]
    if found and is_proved(result := decide(stepped, (*rest, *found))):
        return result
    found += [each for fact in stated for each in _instances(fact, stepped, rest)]
    found = list(dict.fromkeys(found))[:MAX_INSTANCES]
    for some in [found, *([each] for each in found if found[1:])]:
        if is_proved(result := decide(stepped, (*rest, *some))):
            return result
    reason = f"no proof was found from the instances of: {to_text(stated[0])}"
    return Result(Verdict.UNCHECKED, reason) if plain.verdict.is_alarm else plain


def _points(node: Node, names: set[str]) -> Iterator[tuple[t.Call, bool]]:
    """Each call of the functions, and whether it is their gradient that is taken there."""
    match node:
        case t.At(t.Derivative(t.Call() as call, Var() as u), (binding,)) if call.args[-1] == u:
            if call.name in names and binding.head == u:
                yield replace(call, args=(*call.args[:-1], binding.body)), True
            yield from _points(binding.body, names)
            return
        case t.Derivative(t.Call() as call, wrt) if call.name in names and call.args[-1] == wrt:
            yield call, True
            return
        case t.Call(name) if name in names:
            yield node, False
    for child in node.children:
        yield from _points(child, names)


def _gradient(call: t.Call) -> Term:
    u = t.fresh(Var("u", call.args[-1].shape), call)
    slope = t.Derivative(replace(call, args=(*call.args[:-1], u)), u)
    return t.At(slope, (t.Definition(u, call.args[-1]),))


def _square(term: Term) -> Term:
    return t.Pow(term if term.is_scalar else t.Norm(term), t.TWO)


def _dot(left: Term, right: Term) -> Term:
    return t.mul(left, right) if left.is_scalar else t.Trace(t.mul(t.Transpose(left), right))


def _instances(fact: Curved | Always, statement: Prop, facts: Facts) -> Iterator[Prop]:
    symbols = t.free(fact) if isinstance(fact, Always) else ()
    names = (
        {fact.function} if isinstance(fact, Curved) else {s.name for s in symbols if s.is_function}
    )
    seen = sorted(_points(statement, names), key=lambda pair: not pair[1])
    seen += [pair for known in facts for pair in _points(known, names)]
    calls = list(dict.fromkeys(call for call, _ in seen))
    sloped = list(dict.fromkeys(call for call, has_slope in seen if has_slope))
    found = (
        _of_curve(fact, calls, sloped)
        if isinstance(fact, Curved)
        else _of_rule(fact, calls, statement)
    )
    indices = [n.index for n in t.walk(statement, *facts) if isinstance(n, (t.Sum, t.ForAll))]
    for instance in islice(found, MAX_INSTANCES):
        for index in dict.fromkeys(indices):
            is_bound = index.symbol in t.free(instance) - t.free(statement)
            instance = t.ForAll(index, instance) if is_bound else instance
        yield instance


def _of_rule(rule: Always, calls: list[t.Call], statement: Prop) -> Iterator[Prop]:
    points = [arg for call in calls for arg in call.args]
    points = points or [v for v in found_in(Var, statement) if v.symbol not in t.free(rule)]
    choices = [
        [
            p
            for p in dict.fromkeys([*points, *[x] * (x.symbol in t.free(statement))])
            if p.shape == x.shape
        ]
        for x in rule.symbols
    ]
    for values in product(*choices):
        if len(set(values)) == len(values):
            yield t.substitute(rule.body, dict(zip(rule.symbols, values, strict=True)))


def _of_curve(fact: Curved, calls: list[t.Call], sloped: list[t.Call]) -> Iterator[Prop]:
    sign: t.Sign = "<=" if fact.curve == "concave" else ">="
    amount = fact.constant or t.ZERO
    if fact.curve == "Lipschitz":
        yield from (Relation("<=", _square(_gradient(c)), _square(amount)) for c in sloped)
    pairs = [(a, b) for a, b in permutations(calls, 2) if a.args[:-1] == b.args[:-1]]
    for here, there in pairs:
        if here.args[-1].shape != there.args[-1].shape or not here.is_scalar:
            continue
        step, rise = t.sub(there.args[-1], here.args[-1]), t.sub(there, here)
        if fact.curve == "Lipschitz":
            length = t.call("abs", step) if step.is_scalar else t.Norm(step)
            yield Relation("<=", rise, t.mul(amount, length))
        elif here in sloped or not sloped:
            bound = _dot(_gradient(here), step)
            if fact.constant:
                bound = t.add(bound, t.mul(t.Div(amount, t.TWO), _square(step)))
            yield Relation("<=" if fact.curve == "smooth" else sign, rise, bound)
            if fact.curve == "smooth" and there in sloped:
                turn = _square(t.sub(_gradient(there), _gradient(here)))
                yield Relation("<=", turn, t.mul(_square(amount), _square(step)))


def _jensen(fact: Curved, statement: Prop, facts: Facts, decide: Decide) -> Iterator[Prop]:
    name = fact.function
    sign: t.Sign = "<=" if fact.curve == "concave" else ">="
    for node in t.walk(statement) if fact.curve not in ("smooth", "Lipschitz") else ():
        match node:
            case t.Expect(t.Call(args=(arg,)) as call) if call.name == name:
                yield Relation(sign, node, replace(call, args=(t.Expect(arg),)))
            case t.Call(args=(_,)) if node.name == name and t.free(node) <= t.free(statement):
                yield from _of_mean(node, sign, facts, decide)


def _of_mean(call: t.Call, sign: t.Sign, facts: Facts, decide: Decide) -> Iterator[Prop]:
    """Σ wᵢ f(xᵢ) against f(Σ wᵢ xᵢ), for weights that are not negative and add up to 1."""
    *scales, run = factors(call.args[0])
    if not isinstance(run, t.Sum) or t.INFINITY in t.walk(run.lower, run.upper):
        return
    *weights, point = factors(run.body)
    if run.index.symbol in t.free(*scales) or not all(w.is_scalar for w in (*scales, *weights)):
        return
    weight = t.mul(*scales, *weights)
    total = t.equation(replace(run, body=weight), t.ONE)
    known = with_sizes(total, facts)
    if is_proved(decide(total, known)) and is_positive(weight, known, decide, ">="):
        yield Relation(sign, replace(run, body=t.mul(weight, replace(call, args=(point,)))), call)


def _on_quadratics(
    statement: Prop, facts: Facts, curves: list[Curved], decide: Decide
) -> Result | None:
    """A counterexample in which each function is a‖u‖²/2 + bᵀu, and so truly bends as stated."""
    definitions, known = [], list(facts)
    for name in dict.fromkeys(curve.function for curve in curves):
        calls = [call for call in found_in(t.Call, statement, *facts) if call.name == name]
        if len({(call.shape, *(arg.shape for arg in call.args)) for call in calls}) > 1:
            return None
        *indices, point = calls[0].args
        u, places = Var("u", point.shape), tuple(Var(f"i_{k}") for k, _ in enumerate(indices))
        if not calls[0].is_scalar or not all(
            t.is_integer(i, t.integer_symbols(statement)) for i in indices
        ):
            return None
        a, b = Var(f"a_{{{name}}}"), Var(f"b_{{{name}}}", u.shape)
        body = t.add(t.mul(t.Div(a, t.TWO), _square(u)), _dot(b, u))
        definitions.append(t.Definition(t.Call(name, (*places, u)), body))
        for curve in (each for each in curves if each.function == name):
            amount = curve.constant or t.ZERO
            known += {
                "concave": [Relation("<=", a, t.ZERO)],
                "smooth": [Relation("<=", a, amount), Relation(">=", a, t.Neg(amount))],
                "Lipschitz": [t.equation(a, t.ZERO), Relation("<=", _square(b), _square(amount))],
            }.get(curve.curve, [Relation(">=", a, amount)])
    explicit, *known = t.unfold_all([statement, *known], definitions)
    result = decide(explicit, tuple(known))
    message = f"{result.message} for {' and '.join(map(to_text, definitions))}"
    return replace(result, message=message) if is_refuted(result) else None


def by_repetition(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """A proof from facts about every t: put in an update, sum over t, or use induction."""
    rules = [f for f in facts if isinstance(f, t.ForAll) and isinstance(_parts(f)[1], Relation)]
    rules = [rule for rule in rules if t.free(rule) & t.free(statement)]
    if not isinstance(statement, Relation) or not any(map(_links_members, rules)):
        return None
    facts = with_sizes(statement, facts)
    single = tuple(fact for fact in facts if fact not in rules or not _links_members(fact))
    rules = [rule for rule in rules if rule not in single]
    for goal in dict.fromkeys([_stepped(statement, facts), statement]):
        known = (
            _stepped(each, facts, goal)
            for rule in rules
            for each in _uses(rule, goal, single, decide)
        )
        if is_proved(result := decide(goal, (*single, *dict.fromkeys(known)))):
            return result
    return _by_induction(statement, single, rules, decide)


def _parts(rule: t.ForAll) -> tuple[Prop | None, Prop]:
    """The range of the index, if one is stated, and what holds there."""
    body = rule.body
    return (body.premise, body.conclusion) if isinstance(body, t.Implies) else (None, body)


def _links_members(rule: Prop) -> bool:
    """Whether it is more than a range or a sign, which the prover applies by itself."""
    members = [v for v in found_in(Var, rule) if v.indices]
    return len(members) > 1


def _places(index: Var, rule: Node) -> list[tuple[t.Symbol, int]]:
    """The families that a rule indexes by its index, each with an offset."""
    pairs = ((v.symbol, place(v.indices[-1])) for v in found_in(Var, rule) if v.indices)
    return [(symbol, at.offset) for symbol, at in pairs if at.terms == ((index, 1),)]


def _uses(rule: t.ForAll, goal: Prop, facts: Facts, decide: Decide) -> Iterator[Prop]:
    """The rule where it speaks of the goal's own members, and its sum over each range."""
    (guard, body), index = _parts(rule), rule.index
    assert isinstance(body, Relation)

    def covers(lower: Term, upper: Term) -> bool:
        k = t.fresh(index, goal, rule, *facts)
        inside = t.Is(k, "integer"), Relation("<=", lower, k), Relation("<=", k, upper)
        needs = (
            need for need in one_by_one(filter(None, [guard])) if need != t.Is(index, "integer")
        )
        return all(
            is_proved(decide(t.substitute(need, {index: k}), facts + inside)) for need in needs
        )

    members = [v for v in found_in(Var, goal) if v.indices and t.free(v) <= t.free(goal)]
    values = [
        place(v.indices[-1]).moved(-offset).term
        for symbol, offset in _places(index, body)
        for v in members
        if v.symbol == symbol
    ]
    runs = [run for run in found_in(t.Sum, goal) if t.free(run) <= t.free(goal)]
    for lower, upper in dict.fromkeys((run.lower, run.upper) for run in runs):
        if (
            body.sign[0] in "=<>"
            and index.symbol not in t.free(lower, upper)
            and covers(lower, upper)
        ):
            sign: t.Sign = {"<": "<=", ">": ">="}.get(body.sign, body.sign)  # type: ignore[assignment]
            sides = (t.Sum(index, lower, upper, side) for side in (body.left, body.right))
            yield Relation(sign, *sides)
    for value in list(dict.fromkeys(values))[: 0 if runs else 4]:
        if covers(value, value):
            yield t.substitute(body, {index: value})


def _stepped(node: Prop, facts: Facts, goal: Prop | None = None) -> Prop:
    """The claim with x_{t+1} by its update rule, where x_t occurs too."""
    members = [v for v in found_in(Var, node, goal or node) if len(v.indices) == 1]
    present = {(v.symbol, place(v.indices[0])) for v in members}
    updates: dict[Node, Term] = {}
    for rule, member in product(facts, members):
        match rule:
            case t.ForAll(index, Relation("=", Var(indices=(at,)) as head, update)):
                ahead, here = place(at), place(member.indices[0])
                is_update = (head.symbol, ahead.offset - 1) in _places(index, update)
                is_next = member.symbol == head.symbol and (head.symbol, here.moved(-1)) in present
                if ahead.terms == ((index, 1),) and is_update and is_next:
                    updates[member] = t.substitute(update, {index: here.moved(-ahead.offset).term})
    return rewritten(node, lambda part: updates.get(part, part))


def _by_induction(
    statement: Relation, facts: Facts, rules: list[t.ForAll], decide: Decide
) -> Result | None:
    indices = t.free(*(i for v in found_in(Var, statement) for i in v.indices)) & t.free(statement)
    if len(indices) != 1 or t.shape_letters(statement) & {s.name for s in indices}:
        return None
    n = Var(next(iter(indices)).name)
    ranges = [fact for fact in facts if n.symbol in t.free(fact)]
    others = tuple(fact for fact in facts if fact not in ranges)
    if any(n.symbol in t.free(rule) for rule in rules):
        return None

    def follows(goal: Prop, *known: Prop) -> Result:
        uses = (each for rule in rules for each in _uses(rule, goal, others + known, decide))
        return decide(goal, (*others, *known, *uses))

    for first in (t.ZERO, t.ONE):
        start = Relation(">=", n, first)
        if first == t.ZERO and n.symbol in t.size_symbols(statement):
            continue
        if first == t.ONE and ranges and not is_proved(decide(start, facts)):
            return None
        if is_proved(base := follows(t.substitute(statement, {n: first}))) and not base.assumed:
            following = t.substitute(statement, {n: t.add(n, t.ONE)})
            step = follows(following, statement, start, t.Is(n, "integer"))
            if is_proved(step) and step.proof and not step.assumed:
                proof = replace(step.proof, method=f"induction on {to_text(n)}", context=None)
                return assuming(replace(step, proof=proof), [start])
    return None
