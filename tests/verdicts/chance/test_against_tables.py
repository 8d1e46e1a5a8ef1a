"""Both engines see one translation, so its verdicts are held to an evaluator that has none."""

from fractions import Fraction
from itertools import combinations, permutations, product
from math import isclose, log, prod
from random import Random

import pytest

from derivations import terms as t
from derivations.terms.chance import Independent, Over, Prob, outcome, variable_of
from derivations.verdicts import Verdict, decide

X, Y, Z = VARIABLES = [t.Var(name) for name in "xyz"]
VALUES = range(3)


class World:
    """A density p on a grid of cells with unequal widths, and a function f."""

    def __init__(self, chance, parents):
        self.widths = {(v, k): Fraction(chance.randint(1, 5), 3) for v in VARIABLES for k in VALUES}
        self.f = {k: Fraction(chance.randint(-9, 9)) for k in VALUES}
        raw = {}

        def factor(variable, point):
            given = tuple(point[parent] for parent in parents[variable])
            row = [raw.setdefault((variable, given, k), chance.randint(1, 9)) for k in VALUES]
            return row[point[variable]] / sum(row[k] * self.widths[variable, k] for k in VALUES)

        points = [dict(zip(VARIABLES, ks, strict=True)) for ks in product(VALUES, repeat=3)]
        self.joint = [(point, prod(factor(v, point) for v in VARIABLES)) for point in points]

    def marginal(self, known):
        return sum(
            density * prod(self.widths[v, point[v]] for v in VARIABLES if v not in known)
            for point, density in self.joint
            if all(point[v] == k for v, k in known.items())
        )

    def value(self, term, at):
        match term:
            case Prob():
                both, given = (
                    {o.value: at[o.value] for o in s} for s in (term.outcomes, term.right)
                )
                return self.marginal(both) / self.marginal(given)
            case Over(index, body=body):
                return sum(
                    self.widths[index, k] * self.value(body, at | {index: k}) for k in VALUES
                )
            case t.Mul(factors):
                return prod(self.value(factor, at) for factor in factors)
            case t.Div(top, bottom):
                return self.value(top, at) / self.value(bottom, at)
            case t.Apply("log", (arg,)):
                return log(self.value(arg, at))
            case t.Call(_, (arg,)):
                return self.f[at[arg]]
            case t.Num(value):
                return value
        raise TypeError(term)


def p(events, conditions=()):
    return Prob("p", tuple(map(outcome, events)), tuple(map(outcome, conditions)))


def integral(variable, body):
    return Over(variable, variable_of(variable), None, body, "integral")


def probabilities():
    sets = [some for count in range(4) for some in combinations(VARIABLES, count)]
    return [p(a, b) for a in sets for b in sets if a and set(a).isdisjoint(b)]


def expressions(chance):
    parts = probabilities()
    for _ in range(400):
        a, b, c = (chance.choice(parts) for _ in range(3))
        body = chance.choice([a, t.mul(a, b), t.Div(a, b), t.Div(t.mul(a, b), c)])
        u, v = chance.sample(VARIABLES, 2)
        yield body
        if u.symbol in t.free(body) and not isinstance(body, t.Div):
            yield integral(u, body)
            yield integral(u, t.mul(body, t.Call("f", (u,))))
            yield integral(u, t.mul(a, t.call("log", b))) if u.symbol in t.free(a) else a
            if v.symbol in t.free(body):
                yield integral(v, integral(u, body))


MODELS = {
    "nothing": ({X: [], Y: [X], Z: [X, Y]}, []),
    "a chain": ({X: [], Y: [X], Z: [Y]}, [([Z], [X], [Y])]),
    "a collider": ({X: [], Y: [], Z: [X, Y]}, [([X], [Y], [])]),
    "one apart": ({X: [], Y: [X], Z: []}, [([Z], [X, Y], [])]),
}


@pytest.mark.parametrize("model", MODELS)
def test_what_is_proved_holds_in_tables_and_what_is_refuted_does_not(model):
    chance, (parents, said) = Random(model), MODELS[model]
    facts = tuple(Independent(*(tuple(map(variable_of, s)) for s in sides)) for sides in said)
    worlds = [World(chance, parents) for _ in range(2)]
    points = [dict(zip(VARIABLES, ks, strict=True)) for ks in permutations(VALUES)][:2]
    alike = {}
    for term in dict.fromkeys(expressions(chance)):
        values = [float(world.value(term, at)) for world, at in zip(worlds, points, strict=True)]
        alike.setdefault(tuple(round(value, 9) for value in values), []).append(term)
    groups = list(alike.values())
    equal = [tuple(chance.sample(group, 2)) for group in groups if group[1:]]
    unequal = [(a[0], b[0]) for a, b in (chance.sample(groups, 2) for _ in range(15))]

    def verdicts(pairs):
        return [decide(t.Claim(t.equation(*pair), facts)).verdict for pair in pairs]

    right, wrong = verdicts(chance.sample(equal, 15)), verdicts(unequal)
    assert Verdict.REFUTED not in right
    assert right.count(Verdict.PROVED) >= 13
    assert Verdict.PROVED not in wrong
    assert wrong.count(Verdict.REFUTED) >= 10


def test_the_evaluator_is_normalised():
    world = World(Random(0), MODELS["nothing"][0])
    assert isclose(world.value(integral(X, p([X], [Y])), {Y: 1}), 1)
