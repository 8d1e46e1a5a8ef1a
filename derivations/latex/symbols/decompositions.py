"""What the name of a decomposition says of its factors: the SVD X = UΣVᵀ has orthogonal U and V."""

import re

from derivations.latex.parsing.lettering import unraised
from derivations.latex.patterns import factors_of, is_transpose
from derivations.latex.symbols.given import quality
from derivations.latex.symbols.scope import Fact
from derivations.latex.syntax import Chain, Script, Signed, Syntax

_SVD = r"(?:SVD|singular[- ]value decomposition)"
_THIN = r"(?:thin|reduced|compact|economy(?:[- ]sized?)?) "
_KIND = r" (?:decomposition|factori[sz]ation)"
_EIGEN = rf"(?:eigen-?(?:value)? ?decomposition|spectral{_KIND})"

# A name, and the qualities of each factor without its transpose or inverse. The first that fits
# counts. Without "full", an SVD or a QR may be the thin one, which promises less.
_DECOMPOSITIONS: tuple[tuple[str, tuple[tuple[str, ...], ...]], ...] = (
    (f"full {_SVD}", (("orthogonal",), ("rectangular diagonal", "nonnegative"), ("orthogonal",))),
    (f"compact {_SVD}", (("orthonormal",), ("diagonal", "positive definite"), ("orthonormal",))),
    (
        f"(?:{_THIN})?{_SVD}",
        (("orthonormal",), ("diagonal", "positive semidefinite"), ("orthonormal",)),
    ),
    (_EIGEN, (("orthogonal",), ("diagonal",), ())),
    (f"Cholesky(?:{_KIND})?", (("lower triangular", "a positive diagonal"), ())),
    (f"full QR(?:{_KIND})?", (("orthogonal",), ("upper triangular",))),
    (f"(?:{_THIN})?QR(?:{_KIND})?", (("orthonormal",), ("upper triangular",))),
)
NAMES = "|".join(f"(?<![A-Za-z]){name}(?![A-Za-z])" for name, _ in _DECOMPOSITIONS)


def decomposition(words: str, chain: Chain) -> list[Fact]:
    """The facts about the factors of `A = …`, if the words name a decomposition of its form."""
    factors = factors_of(chain.sides[-1])
    for name, qualities in _DECOMPOSITIONS:
        if re.search(rf"\b{name}\b", words, re.IGNORECASE) and len(factors) == len(qualities):
            if name == _EIGEN and not is_transpose(getattr(factors[2], "sup", None)):
                qualities = (("invertible",), *qualities[1:])
            elif "Cholesky" in name and _bare(factors[0]) != factors[0]:
                qualities = ((), ("upper triangular", "a positive diagonal"))
            pairs = zip(factors, qualities, strict=True)
            return [quality(_bare(factor), word) for factor, own in pairs for word in own]
    return []


def _bare(factor: Syntax) -> Syntax:
    is_raised = isinstance(factor, Script) and (
        is_transpose(factor.sup) or isinstance(factor.sup, Signed)
    )
    return unraised(factor) if is_raised and isinstance(factor, Script) else factor
