"""A number that does not just fail to follow, but that the text rules out."""

from dataclasses import replace
from fractions import Fraction

from derivations import terms as t
from derivations.documents import forms
from derivations.documents.judging.cases import Known
from derivations.documents.judging.trials import GUESS_WORK, WORK, Trial, Trier
from derivations.documents.prose.cues import Stance
from derivations.latex import Fact, Naming
from derivations.latex import syntax as s
from derivations.terms.chance import Settled, has_any
from derivations.verdicts import Verdict


def is_ruled_out(trier: Trier, trial: Trial) -> bool:
    """Whether what this passage has said fixes the left side otherwise, or has no such root."""
    claim = trial.refuted
    if claim is None or not _is_one_example(trier, trial):
        return False
    values: tuple[t.Term, ...]
    match claim.statement:
        case t.Relation("=", left, right):
            values = (right,)
        case t.Member(left, values):
            pass
        case _:
            return False
    if not left.is_scalar or t.free(*values) or has_any(Settled, *values):
        return False
    if not (t.free(left) or has_any(Settled, left)):
        return True
    if isinstance(left, t.Var) and any(_is_no_root(trier, claim, left, x) for x in values):
        return True
    factors = (symbol.name for symbol in t.free(left) if not symbol.is_function)
    may_be_call = any(forms.is_applied(name, trier.case.chain.sides[0]) for name in factors)
    return len(values) == 1 and not may_be_call and _is_fixed(trier, trial, left)


def value_of(trial: Trial) -> str:
    """The left side at the counterexample, as a fraction or a decimal, or ""."""
    example = trial.result.counterexample
    text = example.data().get("left", "").lstrip("≈") if example else ""
    return text if text.lstrip("-").replace("/", "", 1).replace(".", "", 1).isdigit() else ""


def _is_one_example(trier: Trier, trial: Trial) -> bool:
    """Whether it rests on this passage alone, which has given that very side no other number."""
    case, (left, right) = trier.case, trier.case.chain.sides
    facts = [known for known in trial.known if isinstance(known.said, Fact)]
    grounds = [*trial.used, *facts]
    is_other = Stance.CONTRASTS in case.stances or not case.signs.isdisjoint(
        {"parallel", "equation", "stipulated"}
    )
    is_unsure = any(k.is_weak or k.is_earlier or k.is_supposed or k.is_loose for k in grounds)
    is_again = any(_gives_number(known, left) for known in grounds)
    return bool(grounds) and not (is_other or is_unsure or is_again or forms.letters(right))


def _gives_number(known: Known, side: s.Syntax) -> bool:
    match known.said:
        case Naming(left=left, body=body) | Fact(chain=s.Chain(sides=(left, body))):
            is_equation = isinstance(known.said, Naming) or known.said.chain.signs[0].kind == "="
            is_number = all(letter.text in (r"\pi", "e") for letter in forms.letters(body))
            return is_equation and left == side and is_number
    return False


def _is_no_root(trier: Trier, claim: t.Claim, unknown: t.Var, value: t.Term) -> bool:
    equations = (f for f in claim.facts if isinstance(f, t.Relation) and f.sign == "=")
    own = (fact for fact in equations if t.free(fact) == {unknown.symbol})
    tests = (t.Claim(t.substitute(fact, {unknown: value})) for fact in own)
    return any(trier.decide(test, work=GUESS_WORK).verdict is Verdict.REFUTED for test in tests)


def _is_fixed(trier: Trier, trial: Trial, side: t.Term) -> bool:
    """Whether the side has, wherever the facts hold, the value that it has at one point."""
    assert trial.refuted is not None
    if not (text := value_of(trial)):
        return False
    digits = text.lstrip("-")
    size = t.Num(Fraction(digits), digits) if "." in digits else t.num(Fraction(digits))
    statement = t.equation(side, size if digits == text else t.Neg(size))
    result = trier.decide(replace(trial.refuted, statement=statement), work=WORK)
    return result.verdict in (Verdict.PROVED, Verdict.TESTED)
