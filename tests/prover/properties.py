"""The prover's soundness, checked with the refuter's evaluator. Each property takes a `Random`.

For a long run: python tests/prover/properties.py FIRST_SEED LAST_SEED
"""

import runpy
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

from flint import ctx

from derivations import terms as t
from derivations.latex import read_claim
from derivations.prover import find_proof
from derivations.prover.algebra.workspace import Undefined as NoValue
from derivations.prover.algebra.workspace import Workspace
from derivations.prover.assumed_conditions import stated_conditions
from derivations.prover.lemmas import variants
from derivations.prover.lowered_claim import LoweredClaim
from derivations.prover.lowering.survey import Survey
from derivations.refuter import Counterexample, Undefined
from derivations.refuter.case import cases
from derivations.refuter.judging_points import judge
from derivations.refuter.numbers import PRECISION
from derivations.refuter.sampling import Sampler

HERE = Path(__file__).parent
RANDOM_TERMS = runpy.run_path(str(HERE / "random_terms.py"))
Maker, slipped = RANDOM_TERMS["Maker"], RANDOM_TERMS["slipped"]
TALLY = Counter()


def lines(name):
    rows = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [row for row in rows if row and not row.startswith("#")]


def typed(line):
    """A claim and its facts, parted by " ;; ". The fact "@A,B:n*d" gives two matrices a shape."""
    statement, *facts = line.split(" ;; ")
    given = [fact for fact in facts if not fact.startswith("@")]
    for names, shape in (fact[1:].split(":") for fact in facts if fact.startswith("@")):
        shape = shape.replace("*", r" \times ")
        given[:0] = [rf"{name} \in \mathbb{{R}}^{{{shape}}}" for name in names.split(",")]
    return statement, given


def claim_of(line):
    return t.unfold(read_claim(*typed(line))[0])


def counterexample(statement, facts, random):
    """A point where the statement fails, among a few general ones, small sizes and zeros."""
    for case in cases(statement, facts):
        sampler = Sampler(case, t.Budget(8_000))
        with suppress(t.DerivationsError), ctx.workprec(PRECISION):
            special = list(islice(sampler.special(), 36))
            for point in [
                *islice(sampler.generic(), 1),
                *random.sample(special, min(5, len(special))),
            ]:
                with suppress(Undefined):
                    if point.has_fit_sizes():
                        judged = judge(point, allow_zero=True)
                        TALLY["points"] += 1
                        if judged.truth is False:
                            return Counterexample(judged)
    return None


def domains(*nodes):
    """Facts that keep the symbols what these trees make them: sizes and integers."""
    integers = sorted(t.integer_symbols(*nodes) & t.free(*nodes), key=str)
    sizes = sorted((size for size in t.size_symbols(*nodes) if not size.arity), key=str)
    return [
        *(t.Is(t.Var(s.name, s.shape, (t.ONE,) * s.arity), "integer") for s in integers),
        *(t.Relation(">=", t.Var(size.name), t.ONE) for size in sizes),
    ]


def holds(statement, facts, random):
    found = counterexample(statement, facts, random)
    assert found is None, f"{t.to_text(statement)} given {[*map(t.to_text, facts)]}: {found}"


def normal_form_keeps_the_value(random, themes=None):
    maker = Maker(random, themes)
    with suppress(t.DerivationsError, NoValue):
        term, facts = maker.term(), maker.facts()
        goal, space = t.equation(term, term), Workspace(t.Budget(15_000), random.random() < 0.5)
        with space.entered():
            lowered = LoweredClaim(space, goal, facts, Survey(goal, *facts), whole=False)
            goal, conditions = t.equation(term, lowered.normal(term)), stated_conditions(lowered)
        # The form must not make an integer of a real symbol by using it as an index.
        if t.integer_symbols(goal) & t.free(goal) <= t.integer_symbols(term, *facts):
            TALLY["normal forms"] += 1
            holds(goal, [*facts, *conditions, *domains(term, *facts)], random)


def lemmas_keep_the_value_and_state_what_holds(random):
    maker = RANDOM_TERMS["SpectralMaker"](random)
    with suppress(t.DerivationsError):
        left, right = maker.term(), maker.spectral_scalar(1)
        facts = [*maker.facts(), t.Relation("!=", t.Var("#other"), right)]
        stand_in = t.Var("#value", left.shape)
        goal = t.Relation("<=", left, stand_in)

        def shows(statement, known):
            proof = t.Budget().within(5_000, partial(find_proof, statement, known))
            return proof is not None and not proof.conditions

        for variant in islice(variants(goal, facts, shows), 2):
            laws = [variant.restored(law) for law in variant.facts[len(facts) :]]
            statement = t.And((t.equation(left, variant.restored(variant.goal).left), *laws))
            if t.free(statement) <= t.free(goal, *facts) | t.size_symbols(goal, *facts):
                TALLY["lemmas"] += 1
                holds(statement, [*facts, *domains(goal, *facts)], random)


def what_is_proved_holds(statement, facts, random):
    proof = find_proof(statement, facts, t.Budget(20_000))
    TALLY["attempts"] += 1
    if proof:
        TALLY["proofs"] += 1
        holds(statement, [*facts, *proof.conditions], random)


def slipped_term_is_proved_equal_only_if_it_is(random):
    maker = Maker(random)
    with suppress(t.DerivationsError):
        term = maker.term()
        goal = t.equation(term, slipped(term, random))
        if goal.left != goal.right:
            what_is_proved_holds(goal, maker.facts(), random)


def slipped_claim_is_proved_only_if_it_holds(claims, random):
    """The slip is in the statement or a fact, or a fact is lost, or a symbol is set to 0 or 1."""
    claim = random.choice(claims)
    parts = [claim.statement, *claim.facts]
    place = random.choice([0, random.randrange(len(parts))])
    with suppress(t.DerivationsError):
        parts[place : place + 1] = (
            [] if place and random.random() < 0.4 else [slipped(parts[place], random)]
        )
        symbols = sorted(t.free(parts[0]), key=str)
        if symbols and random.random() < 0.3 and not (symbol := random.choice(symbols)).is_function:
            var = t.Var(symbol.name, symbol.shape, (t.ONE,) * symbol.arity)
            value = t.num(random.randrange(2)) if var.is_scalar else t.zeros(var.shape)
            parts.append(t.equation(var, value))
        if parts != [claim.statement, *claim.facts]:
            what_is_proved_holds(parts[0], parts[1:], random)


def properties():
    claims = [claim_of(line) for line in lines("identities.txt") + lines("traps.txt")]
    return [
        normal_form_keeps_the_value,
        slipped_term_is_proved_equal_only_if_it_is,
        lemmas_keep_the_value_and_state_what_holds,
        partial(slipped_claim_is_proved_only_if_it_holds, claims),
    ]


def main(first, last):
    checks = properties()
    for seed in range(first, last):
        try:
            checks[seed % len(checks)](Random(seed))
        except Exception as error:
            TALLY["failures"] += 1
            print(seed, repr(error), flush=True)
        if (seed + 1) % 1000 == 0 or seed + 1 == last:
            print(seed + 1 - first, "cases", dict(TALLY), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
