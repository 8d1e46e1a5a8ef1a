import pytest

from derivations.documents.prose.cues import Tone, tone_of
from derivations.documents.prose.properties import descriptions


@pytest.mark.parametrize(
    ("words", "tone"),
    [
        ("The loss is defined as", Tone.DEFINES),
        ("If we let it grow, we get", Tone.CONCLUDES),
        ("where", Tone.EXPLAINS),
        ("The derivative with respect to it is", None),
        ("When one is divided by another, their factors merge into one:", Tone.PLAIN),
        ("代入上式可得", Tone.CONCLUDES),
        ("其中", Tone.EXPLAINS),
    ],
)
def test_the_last_cue_sets_the_tone(words, tone):
    assert tone_of(words) == tone


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        ("⟦0⟧ and ⟦1⟧ are invertible", [(0, "invertible", ()), (1, "invertible", ())]),
        ("with an ⟪0⟫ matrix ⟦1⟧", [(1, "matrix", (0,))]),
        ("⟦0⟧ is not symmetric", []),
        ("⟦0⟧ is skew-symmetric", [(0, "skew-symmetric", ())]),
        ("⟦0⟧ is the rank of a symmetric matrix", []),
        ("the matrix element ⟦0⟧", []),
        ("⟦0⟧ 是一个 ⟪1⟫ 的矩阵", [(0, "matrix", (1,))]),
        ("⟦0⟧半正定", [(0, "positive semidefinite", ())]),
        ("⟦0⟧不一定可逆", []),
    ],
)
def test_a_phrase_describes_the_symbols_next_to_it(sentence, said):
    assert list(descriptions(sentence)) == said
