"""The stock phrases of English and Chinese prose that bear on a formula, one row each.

A sentence is searched with each formula replaced by a short token (`mask`), so a phrase may run
across formulas: "let $U$ be an $m \\times p$ matrix with orthonormal columns".
"""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple


class Tone(Enum):
    """What the words before a formula do with it."""

    PLAIN = "states"
    DEFINES = "defines"
    SUPPOSES = "supposes for the moment"
    EXPLAINS = "explains the formula before"
    CONCLUDES = "concludes"

    @property
    def is_stipulated(self) -> bool:
        return self in (Tone.DEFINES, Tone.SUPPOSES, Tone.EXPLAINS)


def _words(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z-])(?:{english})(?![a-z-])|{chinese}", re.IGNORECASE)


TONES = {
    Tone.DEFINES: _words(
        r"let|let's|define[sd]?|defining|definition|denote[sd]?|introduc\w+|consider|choos\w+|fix"
        r"|assum\w+|suppos\w+|set|setting|take|recall|subject to|s\.t\.|constraints?|requir\w+"
        r"|satisf\w+|using|given by",
        "设|令|记|定义|考虑|已知|给定|约束|满足|取|使得|若将|引入",
    ),
    Tone.SUPPOSES: _words(
        r"if|iff|when|whenever|unless|case|for example|e\.g\.|hypothesis|whether|until",
        "若|如果|当|先看|例如|比如|假如",
    ),
    Tone.EXPLAINS: _words("where|here|with(?! respect| regard)|in which", "其中|这里|此处|式中"),
    Tone.CONCLUDES: _words(
        r"then|thus|hence|therefore|so|consequently|gives?|giving|yields?|yielding|gets?|obtains?"
        r"|follows|impl(?:y|ies)|becomes?|leads?|leading|we have|we find|we see|arrive|rewrit\w+"
        r"|simplif\w+|rearrang\w+|solving|reduces?|conclude|equivalently|developed|derive|such that"
        r"|expand\w*|completing|substituting|plugging|reformulated",
        "得|所以|因此|于是|从而|则|故|即|那么|便有|就有|可知|化简|化解|展开|整理|代入|推出",
    ),
}

# A formula in a sentence with such a word may be false on purpose.
DOUBT = _words(
    r"wrong|wrongly|incorrect\w*|mistake\w*|erroneous\w*|fallac\w+|guess|tempt\w+|contradict\w+"
    r"|absurd|false|not (?:true|hold|the case|work|follow)",
    "不正确|错误|不成立|而不是|矛盾|不对|有误",
)
# Such words put the derivative before them to zero, though no formula does.
STATIONARY = _words(
    r"(?:set|setting|equat\w+) [^.]{0,40}(?:to|with) (?:zero|0)|vanish(?:es)? (?:at|when|for|if)",
    r"令.{0,20}(?:为|等于)\s*[零0]",
)
# A clause of some length ends what the one before it laid down.
_NEW_CLAUSE = re.compile(r"[,;，；](?:(?:\s+[a-z'-]+){4}|[一-鿿]{6})", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<!\b[a-z])[.!?](?:\s|$)|[。！？]|\n\s*\n", re.IGNORECASE)


def tone_of(words: str) -> Tone | None:
    """The tone of the last cue in the words before a formula.

    >>> tone_of("If we let x grow, we get")
    <Tone.CONCLUDES: 'concludes'>
    """
    cues = [
        (match.end(), len(match[0]), tone)
        for tone, pattern in TONES.items()
        for match in pattern.finditer(words)
    ]
    end, _, tone = max(cues, key=lambda cue: cue[:2], default=(0, 0, None))
    is_spent = tone is not Tone.CONCLUDES and _NEW_CLAUSE.search(words, end)
    return Tone.PLAIN if is_spent else tone


class Property(NamedTuple):
    """Words that describe a symbol. They say LaTeX with `#` for the symbol, or a quality."""

    words: re.Pattern[str]
    says: str


CONSTANT, MATRIX, VECTOR, SAMPLE_COVARIANCE = "constant", "matrix", "vector", "sample covariance"
# An adjective counts anywhere in the phrase; a noun only at its end ("matrix", not "matrix norm").
PROPERTIES = [
    Property(_words(english, chinese), says)
    for english, chinese, says in [
        (r"positive[ -]definite", "(?<!半)正定", "positive definite"),
        (r"(?:covariance|precision) matri(?:x|ces)$", "协方差矩阵$", "positive definite"),
        (r"positive semi-?definite", "半正定", "positive semidefinite"),
        (r"symmetric", "(?<!反)对称", "symmetric"),
        (r"(?:skew|anti)-?symmetric", "反对称", "skew-symmetric"),
        (r"diagonal(?: matri(?:x|ces))?$", "对角矩?阵$", "diagonal"),
        (r"invertible|non-?singular", "可逆|非奇异", "invertible"),
        (r"linearly independent columns|full column rank", "列满秩", "full column rank"),
        (r"orthonormal columns", "列正交", "orthonormal"),
        (r"ortho(?:gonal|normal) matri(?:x|ces)$", "正交矩?阵$", "orthogonal"),
        (r"idempotent", "幂等", "idempotent"),
        (r"unit vectors?$", "单位向量$", r"#^\top # = 1"),
        (r"positive(?! semi|[ -]definite| class| example| eigen)|standard deviations?$",
         "正数$|正实数$|标准差$", "# > 0"),
        (r"non-?negative", "非负", r"# \ge 0"),
        (r"non-?zero|nowhere zero", "非零|不为零", r"# \ne 0"),
        (r"random (?:variable|vector|matri(?:x|ce))s?$", "随机(?:变量|向量)$", r"# \sim p"),
        (r"sample (?:co)?variances?$", "样本协?方差$", SAMPLE_COVARIANCE),
        (r"constants?$|fixed$", "常[数量]$", CONSTANT),
        (r"integers?$|whole numbers?$", "整数$", r"# \in \mathbb{Z}"),
        (r"scalars?$|real numbers?$", "标量$|实数$", r"# \in \mathbb{R}"),
        (r"matri(?:x|ces)$", "[矩方]阵$", MATRIX),
        (r"(?<!row )vectors?$", "(?<!行)向量$", VECTOR),
    ]
]  # fmt: skip

_SYMBOL, _SIZE = r"⟦\d+⟧", r"⟪(\d+)⟫"
_SUBJECTS = re.compile(rf"{_SYMBOL}(?:\s*(?:,? and|[,，、和与及])\s*{_SYMBOL})*")
_COPULA = re.compile(
    r"\s*(?:(?:(?:is|are|be|denotes?|has|have)\b|[均都也]?(?:是|为|表示))|(?=[一-鿿]))"
)
# What ends the phrase around a symbol. "With" starts a phrase that still describes it.
_LIMIT = _words(
    r"of|for|in|on|at|to|by|from|over|than|that|which|whose|where|when|if|as|so|then|times|between"
    r"|is|are|be|has|have|not|but|or|given|into|under|and (?:an?|the|let|we)|and(?=\s*$|\s*⟦)",
    r"[.,;:()，。；：（）\n⟦⟧⟨⟩]|[与和对把将在由]",
)
_DENIAL = _words("not|no|never|necessarily", "不(?!为零)|未必|是否")
_UNVARYING = re.compile(
    r"\s*(?:is not a function of|does not depend on"
    rf"|不是\s*{_SYMBOL}\s*的函数|与\s*{_SYMBOL}\s*无关)"
)
MAX_PHRASE = 80


def mask(number: int, *, names: bool, size: bool) -> str:
    """The token of a formula that opens with symbols, is a size (n × m), or is neither."""
    return f"⟪{number}⟫" if size else f"⟦{number}⟧" if names else f"⟨{number}⟩"


def unmasked(prose: str) -> str:
    """Prose on one line, with nothing in it that looks like a token."""
    return re.sub(r"[\s⟦⟧⟪⟫⟨⟩]+", " ", prose)


class Description(NamedTuple):
    """What a phrase says of the symbols of formula number `subject`, and which is its size."""

    subject: int
    says: str
    size: int | None


def descriptions(sentence: str) -> Iterator[Description]:
    """What a masked sentence says of its symbols.

    >>> [found.says for found in descriptions("Let ⟦0⟧ be a symmetric matrix")]
    ['symmetric', 'matrix']
    """
    for subjects in _SUBJECTS.finditer(sentence):
        start, end = subjects.span()
        before = _LIMIT.split(sentence[max(0, start - MAX_PHRASE) : start])[-1]
        phrases = [before.rpartition("的")[2] if "⟫" not in before else before]
        if copula := _COPULA.match(sentence, end):
            after = _LIMIT.split(sentence[copula.end() : copula.end() + MAX_PHRASE])[0]
            phrases += after.split(" with ")
        if _UNVARYING.match(sentence, end):
            phrases.append(CONSTANT)
        for phrase in phrases:
            if _DENIAL.search(phrase):
                continue
            size = re.search(_SIZE, phrase)
            for words, says in PROPERTIES:
                if words.search(phrase.strip()):
                    for subject in re.findall(r"\d+", subjects[0]):
                        yield Description(int(subject), says, size and int(size[1]))
