"""The stock phrases of English and Chinese prose that say what is done with a formula.

A sentence is searched with each formula replaced by a short token (`mask`).
"""

import re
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


def words(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z-])(?:{english})(?![a-z-])|{chinese}", re.IGNORECASE)


TONES = {
    Tone.DEFINES: words(
        r"let|let's|define[sd]?|defining|definition|denote[sd]?|introduc\w+|consider|choos\w+|fix"
        r"|assum\w+|suppos\w+|set|setting|take|subject to|s\.t\.|constraints?|requir\w+"
        r"|satisf\w+|using|given by|such that|call(?:ed)?|replace|instead|becomes? now"
        r"|we (?:\w+ )?use|(?-i:Recall)|we recall|recall (?:that|from)"
        r"|another (?:one|choice|option|possibility)|alternatively",
        "设|令|记|定义|考虑|已知|给定|约束|满足|取|使得|若将|引入",
    ),
    Tone.SUPPOSES: words(
        r"if|iff|when|whenever|unless|case|for example|e\.g\.|hypothesis|whether|until"
        r"|(?-i:With)(?! respect| regard)|(?<=[a-z], )with(?! respect| regard)",
        "若|如果|当|先看|例如|比如|假如",
    ),
    Tone.EXPLAINS: words(
        "where|here|(?<![a-z], )(?-i:with)(?! respect| regard)|in which", "其中|这里|此处|式中"
    ),
    Tone.PLAIN: words(r"because|(?:work|deal|start|begin)\w* with", "因为"),
    Tone.CONCLUDES: words(
        r"then|thus|hence|therefore|so|consequently|gives?|giving|yields?|yielding|gets?|obtains?"
        r"|follows|impl(?:y|ies)|becomes?|leads?|leading|we have|we find|we see|arrive|rewrit\w+"
        r"|simplif\w+|rearrang\w+|solving|reduces?|conclude|equivalently|developed|derive"
        r"|collecting|cancell?ing|(?:ends? up|ended up|left) with|(?:roots|solutions|zeros) are"
        r"|unroll\w*|peeling|recursion gives"
        r"|inverting|expand\w*|completing|substituting|plugging|reformulated|combining|answer"
        r"|(?:dividing|multiplying|subtracting|adding|factoring|differentiating)(?! of)",
        "得|所以|因此|于是|从而|则|故|即|那么|便有|就有|可知|化简|化解|展开|整理|代入|推出",
    ),
}

# These draw a formula from others. "Then" and "we have" also open definitions.
INFERS = words(
    r"thus|hence|therefore|consequently|gives?|giving|yields?|yielding|gets?|obtains?|follows that"
    r"|impl(?:y|ies)|leads?|arrive|conclude|solving|rearrang\w+|combining|we find|answer",
    "可得|得到|所以|因此|于是|从而|故|解得|推出|可知",
)


class Stance(Enum):
    """What a sentence says of the formulas in it and near it, in words for a message."""

    DOUBTS = "the text seems to quote it as a mistake"
    ASKS = "the text asks when it holds"
    DEMANDS = "the text states it as the condition for an optimum"
    LOOSENS = "the text says that it holds only loosely"
    EXPANDS = "the text speaks of a series in something small"
    SUMS = "the text sums over repeated indices"
    RECKONS = "the text does not count in the real numbers"
    GENERALISES = "the text says that it holds in general"
    CONTRASTS = "the text turns to another case"
    EXPLAINS = "the text gives a reason in words"
    BRANCHES = "its rows seem to be the cases of one definition"
    LISTS = "the text speaks of several equations"
    SIMPLIFIES = "the text sets it as an expression to work out"
    OPERATES = "the text names the operation that gives it"
    VANISHES = "the text sets a derivative to zero"
    OPTIMISES = "the text calls it an optimum"
    CONSTRAINS = "the text speaks of a constraint"
    MATRICES = "the text speaks of matrices"
    SQUARE = "the text assumes that its matrices are square"
    VECTORS = "the text speaks of vectors"
    COLUMNS = "the text says that its vectors are columns"
    COMPLEX = "the text speaks of complex numbers"
    MEAN = "the text speaks of a mean"
    CENTRED = "the text says that the data are centred"
    BINARY = "the text speaks of values that are 0 or 1"
    SIGN = "the text speaks of labels that are −1 or 1"
    UNIT = "the text speaks of unit length"
    ORTHONORMAL = "the text speaks of orthogonal factors"


class Cue(NamedTuple):
    """A stance holds for so many sentences after its own, and so many before."""

    stance: Stance
    words: re.Pattern[str]
    after: int = 0
    before: int = 0


STANCES = [
    Cue(Stance.DOUBTS, words(
        r"wrong|wrongly|incorrect\w*|mistake\w*|erroneous\w*|fallac\w+|(?<!initial )guess"
        r"|tempt\w+|false(?![ -](?:posi|nega|disc|alarm))|not (?:true|hold|the case|work|follow)",
        "不正确|错误(?!率)|不成立|不对(?!称)|(?<!是否)有误",
    )),
    Cue(Stance.DOUBTS, words(
        r"contradict\w+|absurd|no (?:real )?solutions?|reject this", "矛盾|无解"
    ), after=2, before=1),
    Cue(Stance.DOUBTS, words(
        r"(?:might|may) (?:hope|think)|(?:students?|somebody|someone) (?:\w+ )?writes?"
        r"|handed in|true or false|(?:spot|find|correct|repair) the (?:error|flaw|slip|sum)",
        "判断题|改错",
    ), after=1),
    Cue(Stance.DOUBTS, words(
        r"(?<=[⟧⟩] )(?:is (?:also )?possible|(?:may|can) (?:happen|occur))", r"[⟧⟩]\s*是可能的"
    )),
    Cue(Stance.DOUBTS, words(r"were [^.]{0,40}(?:could|would)", "假如.{0,20}就会")),
    Cue(Stance.DOUBTS, words(r"^\W*(?:alas|impossible)|which (?:fails|is false)", "这是错"), 0, 1),
    Cue(Stance.ASKS, words(
        r"^\W*(?:how many|in what)|"
        r"^\W*(?:\w\W+)?(?:solve|find (?:all|the (?:points?|values?|roots?))|for (?:which|what))"
        r"|^\W*when (?:is|does)|is it true|does it hold|(?:need|have|want) to solve(?! for)",
        "解方程|^(?!.*[不无]论).*是否|何时",
    )),
    Cue(Stance.DEMANDS, words(
        r"first[ -]order (?:optimality )?conditions?|at (?:the|an?) (?:minimum|maximum|optimum)"
        r"|(?:max|min)i(?:mal|mum|mi[sz]ed) (?:where|when)|stationarity",
        "一阶条件|极值点处",
    ), after=1),
    Cue(Stance.LOOSENS, words(
        r"(?:drop|ignor|neglect|omit|discard|absorb)\w* [^.]{0,50}(?:terms?|constants?|factors?)"
        r"|(?:terms?|constants?|factors?) [^.]{0,60}(?:dropped|ignored|neglected|omitted|absorbed)"
        r"|up to (?:an? )?(?:\w+ )?(?:constants?|factor|scal\w+|first order)|neglecting"
        r"|loosely|informally|heuristically|for (?:very )?small"
        r"|(?:treat|regard)\w* [^.]{0,40}as (?:a )?(?:constant|fixed)|stop[ -]gradient"
        r"|(?:by|the) conventions?|abuse of notation|at a point (?:like|such as)",
        "忽略|略去|省略|舍去|去掉.{0,12}(?:常数|项)|约定",
    )),
    Cue(Stance.LOOSENS, words(
        r"negligible|only (?:its|the) (?:first|leading|linear) (?:power|order|term)s?|swallow\w*"
        r"|(?:discard|drop|ignore|omit) (?:such|all|these|additive) constants|before rounding"
        r"|round(?:ing|ed) (?:up|down)|in (?:per ?cent|thousands|millions|billions)"
        r"|(?:may|can) (?:change|vary) from (?:one|line)",
        "可忽略|向[上下]取整",
    ), after=1),
    Cue(Stance.LOOSENS, words(
        r"(?:to|at) (?:the )?(?:first|second|leading|lowest|linear)[ -]order", "[保留到至][一二]阶"
    )),
    Cue(Stance.EXPANDS, words(
        r"taylor|maclaurin|(?:for|when|if|is|are) (?:very |sufficiently )?small|lineari[sz]\w+"
        r"|(?:first|second|third|linear|quadratic)[ -](?:order|approximation)"
        r"|(?:around|near|about|close to) (?:zero|0|the origin)",
        "泰勒|麦克劳林|很小|[一二]阶(?:近似|展开)",
    ), after=1),
    Cue(Stance.SUMS, words(
        r"einstein (?:notation|summation|convention)|summation convention", "爱因斯坦求和"
    ), after=24),
    Cue(Stance.RECKONS, words(
        r"u?int(?:8|16|32)|integer division|(?:single|half|double)[ -]precision|commutator"
        r"|floating[ -]point arithmetic|semiring|(?:are|as) operators|fractional part"
        r"|greatest common divisors?|repeated indices|(?:einstein|summation) convention|"
        r"boolean|modulo|congruen\w+|(?:finite|in the) field|convolution with [⟦⟨]"
        r"|binary arithmetic|in (?:binary|hexadecimal|octal|floating[ -]point)(?=,| [⟦⟨])"
        r"|characteristic (?:2|two)"
        r"|(?:new|binary) operation|quaternions?|non-?commut\w+|(?:not|n't) commute",
        "布尔|取模|有限域",
    ), after=1),
    Cue(Stance.GENERALISES, words(
        r"for (?:any|all|every|real|(?:an? )?(?:general|arbitrary))|in general|any real",
        "任意|一般地|恒有|恒成立",
    )),
    Cue(Stance.GENERALISES, words(
        r"correlated|not (?:necessarily )?(?:symmetric|positive|independent)|including negative",
        "不一定|不独立|不对称",
    ), after=1),
    Cue(Stance.CONTRASTS, words(
        r"(?:an)?other(?! (?:hand|words|side))|different|alternativ\w+|variant|instead|whereas"
        r"|otherwise"
        r"|(?:second|next|new) (?!deriv|order|term|step|line|moment|partial)\w+|next, the"
        r"|(?:and|while|but) (?:(?:for|in|with|under) (?:the|an?) \w+|the \w+ one)"
        r"|the \w+ case|versions?|some (?:authors|books|texts|libraries)",
        "另[一外]|第二[种个]|或者|换成|改为",
    ), after=1),
    Cue(Stance.EXPLAINS, words(
        r"since|because|^\W*as the|by (?:symmetry|assumption|construction|hypothesis)"
        r"|(?:using|uses?|used) (?:the fact|that)|idempotent|orthogonal|(?:sums?|adds?) (?:up )?to",
        "由于|因为|利用|注意到",
    )),
    Cue(Stance.LISTS, words(
        r"system|(?:two|three|both|normal|following|these) (?:equations|conditions|derivatives)",
        "方程组",
    )),
    Cue(Stance.SIMPLIFIES, words(
        r"^\W*(?:\w\W+)?(?:simplify|expand|factori[sz]e)", "化简：|展开："
    )),
    Cue(Stance.OPERATES, words(
        r"(?:dividing|multiplying|subtracting|adding|factoring|differentiating)(?! of)|solving"
        r"|rearrang\w+|collecting|cancell?ing|simplif(?:ying|ies)|expanding|substituting|plugging"
        r"|inverting|taking (?:the )?(?:log|square root|derivative|expectation|gradient)\w*"
        r"|unrolling|(?:divide|multiply|subtract|add|square)\w* [^.]{0,20}both sides|solve for",
        "两边同|移项|化简|整理|代入|解得",
    )),
    Cue(Stance.VANISHES, words(
        r"(?:set|setting|equat\w+) [^.]{0,40}(?:to|with) (?:zero|0)|vanishe?s? (?:at|when|for|if)",
        r"令.{0,20}(?:为|等于)\s*[零0]",
    )),
    Cue(Stance.OPTIMISES, words(
        r"(?:min|max)imi[sz]er|(?:min|max)imi[sz]ed (?:at|by)"
        r"|(?:min|max)imum (?:is )?(?:attained )?at|optimal \w+ is|closed[ -]form solution",
        "最优解|极[小大]值点|闭式解",
    )),
    Cue(Stance.CONSTRAINS, words(r"subject to|s\.t\.|constrain\w+|lagrang\w+", "约束|拉格朗日"), 8),
    Cue(Stance.MATRICES, words(r"matri(?:x|ces)", "矩阵"), after=2),
    Cue(Stance.SQUARE, words(
        r"(?:assuming|provided|if)(?: [a-z]+){1,5} (?:is|are) (?:invertible|square|non-?singular)",
        "(?:假设|如果|若)[一-鿿]{1,8}(?:可逆|方阵)",
    )),
    Cue(Stance.VECTORS, words(r"vectors?", "向量"), after=1),
    Cue(Stance.COLUMNS, words(r"column[ -]vectors?", "列向量"), after=8),
    Cue(Stance.COMPLEX, words(
        r"complex(?: (?:number|plane|conjugate|exponential|root)s?|(?=\W*(?:$|⟨|⟦)))|imaginary"
        r"|fourier|frequency response",
        "复数|虚数|傅里叶",
    ), after=8),
    Cue(Stance.MEAN, words(r"mean|average", "均值|平均"), after=2),
    Cue(Stance.CENTRED, words(
        r"cent(?:e?red|e?ring)|zero[ -]mean|mean zero|standardi[sz]ed|demeaned"
        r"|(?:sums?|adds? up) to (?:zero|0)",
        "中心化|零均值|标准化",
    ), after=4),
    Cue(Stance.BINARY, words(
        r"binary|dummy|indicator|one-hot|bernoulli|(?:zero|0) or (?:one|1)", "二值|示性|独热"
    ), after=8),
    Cue(Stance.SIGN, words(r"plus or minus one|labels?|margin", "标记|标签"), after=8),
    Cue(Stance.UNIT, words(r"unit (?:length|norm|vectors?)|normali[sz]ed", "单位向量|归一化"), 8),
    Cue(Stance.ORTHONORMAL, words(
        r"ortho(?:gonal|normal)\w*|singular value|svd|eigen-?decomposition|unitary", "正交|奇异值"
    ), after=24),
]  # fmt: skip

# Such words after a number say that it is not the plain value of the other side.
UNIT = re.compile(
    r"\s*\\?(?:%|°|per ?cent|thousand|[mb]illion|trillion|[kmgtp]i?(?:b|flops?)\b|[mµu]s\b|degrees"
    r"|(?<!\s)(?-i:[KMBT]|k|bn)\b|hours?\b|minutes?\b|days?\b|km\b|mph|basis points"
    r"|remainder|o'clock|,? ?rounded|万|亿|余|度)",
    re.IGNORECASE,
)
LOG_BASE = words(
    r"natural log\w*|(?:log\w*|⟧|⟩)(?:(?!than|instead|not)[^.]){0,30}base[ -](2|10)"
    r"|base[ -](2|10) log\w*",
    r"自然对数|以\s*(2|10)\s*为底",
)
# What opens a new exercise or example, and so ends what the last one supposed or solved.
NEW_PASSAGE = words(
    r"^\W*(?:exercise|problem|example|question|\([a-h]\)|in general|solve|simplify|expand)"
    r"|^\W*\d+\W+(?:solve|simplify|expand|find|compute|evaluate|calculate|show|prove)"
    r"|(?:next|second|third|another|new) (?:example|exercise|problem|model)|in contrast|what about",
    r"^\W*(?:(?:例|习题|练习)\s*\d|第.{1,3}题)|再看|另一个例子|变式",
)
EXERCISE = words(r"^\W*(?:exercise|problem|example|question)", r"^\W*(?:例|习题|练习|第.{1,3}题)")
AT_POINT = words(r"(?:for|at)\s*$", r"在\s*$")
CITATION = re.compile(r"\\eqref\{([^{}]+)\}|[(（](\d+(?:\.\d+)?)[)）]")
# A clause of some length ends what the one before it laid down.
_NEW_CLAUSE = re.compile(r"[,;，；](?:(?:\s+[a-z'-]+){4}|[一-鿿]{6})", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<!\b[a-z])[.!?](?:\s|$)|[。！？]|\n\s*\n", re.IGNORECASE)


def tone_of(text: str) -> Tone | None:
    """The tone of the last cue in the words before a formula.

    >>> tone_of("If we let x grow, we get")
    <Tone.CONCLUDES: 'concludes'>
    """
    cues = [
        (match.end(), len(match[0]), tone)
        for tone, pattern in TONES.items()
        for match in pattern.finditer(text)
    ]
    end, _, tone = max(cues, key=lambda cue: cue[:2], default=(0, 0, None))
    is_spent = tone is not Tone.CONCLUDES and _NEW_CLAUSE.search(text, end)
    return Tone.PLAIN if is_spent else tone


def mask(number: int, *, names: bool, size: bool) -> str:
    """The token of a formula that opens with symbols, is a size (n × m), or is neither."""
    return f"⟪{number}⟫" if size else f"⟦{number}⟧" if names else f"⟨{number}⟩"


def unmasked(prose: str) -> str:
    """Prose on one line, with nothing in it that looks like a token."""
    return re.sub(r"[\s⟦⟧⟪⟫⟨⟩]+", " ", prose)
