"""Random terms keep their value on the way to SymPy, and on the way back."""

import random

import pytest
import sympy as sp

from derivations import refuter
from derivations import terms as t
from derivations.terms import ONE, SCALAR, TWO, Var
from derivations.terms.from_sympy import from_sympy
from derivations.terms.to_sympy import to_sympy

LETTERS = {(1, 1): "a", ("n", 1): "U", (1, "n"): "R", ("n", "n"): "A"}


def random_term(rng, shape, depth, bound=()):
    def part(shape=shape, bound=bound):
        return random_term(rng, shape, depth - 1, bound)

    if depth <= 0:
        leaves = [Var(LETTERS[shape], shape), t.Filled(1, shape)]
        if shape == SCALAR:
            leaves += [Var("b"), t.num(rng.randint(-2, 3)), *bound]
            leaves += [Var("x", indices=(index,)) for index in bound]
        return rng.choice(leaves)
    index, inner = Var(rng.choice("ij")), rng.choice([1, "n"])
    place = rng.choice([ONE, *bound])
    row, column = (place if size == 1 else None for size in shape)
    makers = [
        lambda: t.add(part(), part()),
        lambda: t.sub(part(), part()),
        lambda: t.Mul((part((shape[0], inner)), part((inner, shape[1])))),
        lambda: t.Mul((part(SCALAR), part())),
        lambda: t.Hadamard((part(), part())),
        lambda: t.Div(part(), part(SCALAR)),
        lambda: t.Transpose(part(shape[::-1])),
        lambda: t.call(rng.choice(["abs", "exp", "sigmoid", "relu"]), part()),
        lambda: t.call("max", part(), part()),
        lambda: t.Sum(index, ONE, Var("n"), part(bound=(*bound, index))),
        lambda: t.Part(part(("n", "n")), row, column),
        lambda: t.Cases(((part(), t.Relation(">", Var("a"), Var("b"))),), part()),
    ]
    if shape[0] == shape[1]:
        makers += [lambda: t.Inverse(part()), lambda: t.Pow(part(), TWO)]
    if shape == SCALAR:
        makers += [
            lambda: rng.choice([t.Trace, t.Det])(part(("n", "n"))),
            lambda: t.Norm(part((inner, "n")), rng.choice(["", "1"])),
            lambda: t.Derivative(part(), Var("a")),
        ]
    elif shape[0] == "n":
        makers += [
            lambda: t.Stack(index, "n", part((1, shape[1]), (*bound, index))),
            lambda: t.Diag(part(("n", 1) if shape[1] == "n" else ("n", "n"))),
        ]
    return rng.choice(makers)()


def search(left, right):
    return refuter.search(t.equation(left, right), (), t.Budget(), refuter.Effort.QUICK)


@pytest.mark.parametrize("shape", LETTERS, ids=str)
def test_the_trip_keeps_the_meaning(shape, count=50):
    witnessed = 0
    for seed in range(count):
        term = random_term(random.Random(seed), shape, 3)
        back = from_sympy(to_sympy(term))
        found = search(term, back)
        assert found.counterexample is None, (seed, t.to_text(term), t.to_text(back))
        witnessed += found.witnessed
    assert witnessed > 0.7 * count


def test_the_search_would_notice_a_change():
    entry = t.Part(Var("A", ("n", "n")), ONE, Var("n"))
    assert search(entry, from_sympy(to_sympy(entry))).counterexample is None
    assert search(entry, from_sympy(sp.MatrixSymbol("A", *sp.symbols("n n"))[0, 0])).counterexample
