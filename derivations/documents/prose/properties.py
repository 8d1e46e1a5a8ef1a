"""What a sentence says of its symbols, one row for each phrase of English and Chinese.

A phrase may run across formulas: "let $U$ be an $m \\times p$ matrix with orthonormal columns".
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from derivations.documents.prose.cues import words
from derivations.latex.symbols.chance import QUALITIES


class Property(NamedTuple):
    """Words that describe a symbol. They say LaTeX with `#` for the symbol, or a quality."""

    words: re.Pattern[str]
    says: str


CONSTANT, SAMPLE_COVARIANCE, CENTRED = "constant", "sample covariance", "centred"
SAMPLE_MEAN, COUNT = "sample mean", "count"
MATRIX, VECTOR, ROW = "matrix", "vector", "row vector"
# An adjective counts anywhere in the phrase; a noun only at its end ("matrix", not "matrix norm").
PROPERTIES = [
    Property(words(english, chinese), says)
    for english, chinese, says in [
        (r"positive[ -]definite", "(?<!半)正定", "positive definite"),
        (r"(?:covariance|precision) matri(?:x|ces)$", "协方差矩阵$", "positive definite"),
        (r"positive semi-?definite", "半正定", "positive semidefinite"),
        (r"(?:hessian|fisher(?: information)?|gram|kernel) matri(?:x|ces)$|^(?:the )?hessian$",
         "(?:海森|海塞|核)矩阵$", "symmetric"),
        (r"symmetric", "(?<!反)对称", "symmetric"),
        (r"(?:skew|anti)-?symmetric", "反对称", "skew-symmetric"),
        (r"diagonal(?: matri(?:x|ces))?$", "对角矩?阵$", "diagonal"),
        (r"invertible|non-?singular", "可逆|非奇异", "invertible"),
        (r"singular(?: matri(?:x|ces))?$", "(?<!非)奇异(?:矩?阵)?$", r"\det # = 0"),
        (r"linearly independent columns|full column rank", "列满秩", "full column rank"),
        (r"orthonormal columns", "列正交", "orthonormal"),
        (r"ortho(?:gonal|normal) matri(?:x|ces)$", "正交矩?阵$", "orthogonal"),
        (r"(?:rotation|permutation) matri(?:x|ces)$", "(?:旋转|置换)矩阵$", "orthogonal"),
        (r"(?<!block )lower[ -]triangular", "下三角", "lower triangular"),
        (r"(?<!block )upper[ -]triangular", "上三角", "upper triangular"),
        (r"row[ -]stochastic", "行随机", r"# \mathbf{1} = \mathbf{1}"),
        (r"idempotent|projection matri(?:x|ces)$", "幂等", "idempotent"),
        (r"(?<!strongly )convex(?: functions?)?$", "凸函数$", "convex"),
        (r"concave(?: functions?)?$", "凹函数$", "concave"),
        (r"(?:cent(?:e?ring)|orthogonal projection|hat) matri(?:x|ces)$", "(?:中心化|投影)矩阵$",
         r"#^\top = #, \quad # # = #"),
        (r"identity matri(?:x|ces)$", "单位矩?阵$", "# = I"),
        (r"(?:all-)?ones vectors?$", r"全\s*[1一]\s*(?:的列?)?向量$", r"# = \mathbf{1}"),
        (r"unit (?:eigen)?vectors?$|unit (?:length|norm)(?: vectors?)?$", "单位向量$",
         r"#^\top # = 1"),
        (r"one-hot", "独热", r"\sum_j #_j = 1"),
        (r"one-hot", "独热", "one-hot"),
        (r"probability vectors?$", "概率向量$", r"\sum_j #_j = 1, \quad #_j \ge 0"),
        (r"cent(?:e?red)(?: data)?(?: matri(?:x|ces))?$", "中心化$", CENTRED),
        (r"dummy(?: variables?)?$|binary (?:variable|indicator)s?$", "(?:二值|示性)变量$",
         r"# \in \{0, 1\}"),
        (r"(?:any|all|every) real(?: numbers?)?$|^real$", "任意实数$", "any real number"),
        (r"complex numbers?$", "复数$", r"# \in \mathbb{C}"),
        (r"positive(?! semi|[ -]definite| class| example| eigen)|standard deviations?$",
         "正数$|正实数$|标准差$", "# > 0"),
        (r"non-?negative", "非负", r"# \ge 0"),
        (r"non-?zero|nowhere zero", "非零|不为零", r"# \ne 0"),
        (r"random (?:variable|vector|matri(?:x|ce))s?$|^random$", "随机(?:变量|向量)$",
         r"# \sim p"),
        (r"sample (?:co)?variances?$", "样本协?方差$", SAMPLE_COVARIANCE),
        (r"constants?$|fixed$|deterministic$|non-?random$", "常[数量]$", CONSTANT),
        (r"odd(?: numbers?| integers?)?$", "奇数$", r"# \in \mathbb{Z}, \quad (-1)^{#} = -1"),
        (r"even(?: numbers?| integers?)?$", "偶数$", r"# \in \mathbb{Z}, \quad (-1)^{#} = 1"),
        (r"integers?$|(?:whole|natural) numbers?$", "整数$", r"# \in \mathbb{Z}"),
        (r"scalars?$|real numbers?$", "标量$|实数$", r"# \in \mathbb{R}"),
        (r"matri(?:x|ces)$", "[矩方]阵$", MATRIX),
        (r"(?<!row )vectors?$", "(?<!行)向量$", VECTOR),
        (r"row vectors?$", "行向量$", ROW),
    ]
]  # fmt: skip

_SYMBOL, _SIZE = r"⟦\d+⟧", r"⟪(\d+)⟫"
_SUBJECTS = re.compile(rf"{_SYMBOL}(?:\s*(?:,? ?and|[,，、和与及])?\s*{_SYMBOL})*")
_COPULA = re.compile(
    r"\s*(?:(?:(?:is|are|be|denotes?|has|have)\b|[均都也]?(?:是|为|表示))"
    r"|(?=[一-鿿])(?![维个阶行列次类种条]))"  # In "d 维向量", d is no vector.
)
# What ends the phrase around a symbol. "With" starts a phrase that still describes it.
_LIMIT = words(
    r"of|for|in|on|at|to|by|from|over|than|that|which|whose|where|when|if|as|so|then|times|between"
    r"|is|are|be|has|have|not|but|or|given|into|under|against|via|using|about"
    r"|and (?:an?|the|let|we)|and(?=\s*$|\s*⟦)",
    r"[.,;:()，。；：（）\n⟦⟧⟨⟩]|[与和把将在由]|对(?![称角])",
)
_DENIAL = words("not|no|never|necessarily", "不(?!为零)|未必|是否")
_UNVARYING = re.compile(
    r"\s*(?:is not a function of|does not depend on"
    rf"|不是\s*{_SYMBOL}\s*的函数|与\s*{_SYMBOL}\s*无关)"
)
_OWNER = re.compile(rf"{_SYMBOL}\s*的")  # In "x 是矩阵 U 的…", the matrix is U.
_OF_ONES = re.compile(r"(vectors?) of (?:all )?(?:ones|1'?s)")
_ANY = r"[⟦⟨](\d+)[⟧⟩]"
_ROWS_AND_COLUMNS = re.compile(
    rf"⟦(\d+)⟧[^⟦⟨.]{{0,30}}(?:{_ANY} rows and {_ANY} columns|{_ANY}\s*行[,，]?\s*{_ANY}\s*列)"
)
_ALL = rf"({_SUBJECTS.pattern})"
_NOT_GIVEN = r"(?![^.]{0,40}(?:given|conditional))"
_BE = r"\s*(?:is|are|be|forms?)(?: an?| two| mutually| statistically| all)*"


# What is said of several symbols together, or of one with the help of others. In a template, #
# is the first of them and @ the second.
INDEPENDENT, INDEPENDENT_GIVEN, IID = "independent", "independent given", "i.i.d."
_TOGETHER = [
    (re.compile(pattern), says)
    for pattern, says in [
        (rf"{_ALL}{_BE} (?:conditionally )?independent(?: of ({_SYMBOL}))?,? given ({_SYMBOL})",
         INDEPENDENT_GIVEN),
        (rf"{_ALL}{_BE}(?: drawn| sampled)? (?:{QUALITIES[IID]}){_NOT_GIVEN}", IID),
        (rf"(?:{QUALITIES[IID]})(?: [a-z]+){{0,2}} {_ALL}{_NOT_GIVEN}", IID),
        (rf"{_ALL}{_BE} independent(?! of)(?!,? and ident){_NOT_GIVEN}", INDEPENDENT),
        (rf"(?<!ly )independent random variables {_ALL}{_NOT_GIVEN}", INDEPENDENT),
        (rf"{_ALL}\s*(?:相互|彼此)独立", INDEPENDENT),
        (rf"{_ALL}\s*独立同分布", IID),
        (rf"({_SYMBOL}){_BE} ({_SYMBOL})-smooth", "smooth"),
        (rf"({_SYMBOL}){_BE} ({_SYMBOL})-strongly convex", "strongly convex"),
        (rf"({_SYMBOL}){_BE} ({_SYMBOL})-Lipschitz", "Lipschitz"),
        (rf"({_SYMBOL})(?:{_BE}(?! not)(?: [a-z-]+){{0,2}} function of| depends on) {_ALL}",
         "# = #(@)"),
        (rf"({_SYMBOL}) (?:changes|varies) (?:with|over|in) time", "# = #(t)"),
        (rf"^[^⟦]*({_SYMBOL}).* it is (?:also |itself )?random", r"# \sim p"),
        (rf"({_SYMBOL}){_BE} the (?:(?:sample|empirical|arithmetic) mean|average) of (?:the )?"
         rf"({_SYMBOL})(?! and| over| squared| times)", SAMPLE_MEAN),
        (rf"({_SYMBOL})\s*(?:是|为|表示)\s*({_SYMBOL})\s*的(?:样本均|平均)值", SAMPLE_MEAN),
        (rf"({_SYMBOL})(?: with {_SYMBOL})?\s*(?:is|be|denotes?) the number of"
         rf"(?: (?:training )?(?:samples|examples|(?:data )?points|observations) (?:in|of|with))?"
         rf" (?:class|label|cluster|category) ({_SYMBOL})"
         r"(?! (?:that|which|with|whose|and ⟦))", COUNT),
        (rf"({_SYMBOL})\s*(?:是|为|表示)第\s*({_SYMBOL})\s*类的?样本(?:的?个?数|数量)", COUNT),
        (rf"({_SYMBOL}){_BE} ({_SYMBOL})-dimensional (?:column )?vectors?(?! space| field)",
         VECTOR),
        (rf"({_SYMBOL})\s*(?:是|为|表示)(?:一个)?\s*({_SYMBOL})\s*维的?列?向量(?!空间)", VECTOR),
        (rf"({_SYMBOL})\s*(?:是|为|表示)(?:一个)?\s*{_SYMBOL}\s*阶的?实?对称[矩方]?阵",
         "symmetric"),
        (rf"({_SYMBOL}){_BE} (?:the )?eigenvalues of ({_SYMBOL})",
         r"# = \operatorname{eig}(@)"),
    ]
]  # fmt: skip
MAX_PHRASE = 80


class Description(NamedTuple):
    """What a phrase says of the symbols of formula `subject`, and which others come into it."""

    subject: int
    says: str
    others: tuple[int, ...]


def descriptions(sentence: str) -> Iterator[Description]:
    """What a masked sentence says of its symbols.

    >>> [found.says for found in descriptions("Let ⟦0⟧ be a symmetric matrix")]
    ['symmetric', 'matrix']
    """
    sentence = _OF_ONES.sub(r"ones \1", sentence)
    for found in _ROWS_AND_COLUMNS.finditer(sentence):
        matrix, *sizes = (int(number) for number in found.groups() if number)
        yield Description(matrix, MATRIX, tuple(sizes))
    for pattern, says in _TOGETHER:
        for found in pattern.finditer(sentence):
            first, *others = map(int, re.findall(r"\d+", "".join(filter(None, found.groups()))))
            yield Description(first, says, tuple(others))
    for subjects in _SUBJECTS.finditer(sentence):
        start, end = subjects.span()
        before = _LIMIT.split(sentence[max(0, start - MAX_PHRASE) : start])[-1]
        phrases = [before.rpartition("的")[2] if "⟫" not in before else before]
        if copula := _COPULA.match(sentence, end):
            rest = sentence[copula.end() : copula.end() + MAX_PHRASE]
            after = _LIMIT.split(rest)[0]
            phrases += [] if _OWNER.match(rest, len(after)) else after.split(" with ")
        if _UNVARYING.match(sentence, end):
            phrases.append(CONSTANT)
        for phrase in phrases:
            if _DENIAL.search(phrase):
                continue
            size = re.search(_SIZE, phrase)
            for pattern, says in PROPERTIES:
                if pattern.search(phrase.strip()):
                    for subject in re.findall(r"\d+", subjects[0]):
                        yield Description(int(subject), says, (int(size[1]),) if size else ())
