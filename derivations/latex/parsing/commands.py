"""The vocabulary of LaTeX, as tables. A new spelling is one more word in a row."""

from derivations.terms.names import LETTERS


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _rows(table: dict[str, str]) -> dict[str, str]:
    """From `meaning: spellings` to `spelling: meaning`."""
    return {spelling: key for key, spellings in table.items() for spelling in spellings.split()}


GREEK = frozenset("\\" + name for name in LETTERS)

SYNONYMS = _rows({
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\dots": r"\ldots \cdots \dotsb \dotsc \dotsm \dotso \hdots … ⋯",
    r"\vdots": "⋮",
    r"\ddots": "⋱",
    r"\cdot": r"\cdotp \centerdot @ \bullet · ⋅ ∙ •",
    r"\times": "× ✕",
    "*": r"\ast \star ⋆ ∗ \*",
    "/": r"\div ÷ ∕ ⁄ \slash",
    "-": "− – ‐ ‑",
    "'": "′ ’",
    "_": r"\_",
    ",": "、",
    ".": "。",
    ":": r"\colon",
    "[": r"\lbrack 【",
    "]": r"\rbrack 】",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "|": r"\vert \lvert \rvert",
    r"\|": r"\Vert \lVert \rVert \parallel ‖ ∥",
    r"\mid": "∣",
    r"\langle": "⟨ 〈",
    r"\rangle": "⟩ 〉",
    r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉",
    r"\top": r"\intercal ⊤ ⊺",
    r"\sum": "∑", r"\prod": "∏", r"\int": r"\intop ∫", r"\sqrt": "√",
    r"\partial": "∂", r"\nabla": r"\triangledown \bigtriangledown ∇", r"\infty": r"\infin ∞",
    r"\pm": "±", r"\mp": "∓", r"\odot": "⊙", r"\circ": "∘", r"\otimes": "⊗", r"\forall": "∀",
    r"\ell": "ℓ", r"\epsilon": "ϵ", r"\varepsilon": "ε", r"\phi": "ϕ", r"\varphi": "φ",
    r"\Delta": r"\varDelta ∆", r"\Sigma": r"\varSigma", r"\Gamma": r"\varGamma",
    r"\Phi": r"\varPhi", r"\Lambda": r"\varLambda", r"\Omega": r"\varOmega",
    r"\Theta": r"\varTheta", r"\Pi": r"\varPi", r"\Psi": r"\varPsi",
    "i": r"\imath", "j": r"\jmath",
    r"\quad": r"\qquad",
    "\\\\": r"\cr \newline",
    r"\overset": r"\stackrel",
    r"\underbrace": r"\overbrace",
    r"\operatorname": r"\operatorname* \operatornamewithlimits",
    r"\tag": r"\tag*",
    r"\square": r"\qedsymbol ∎ □ ■",
    r"\text": r"\textrm \textnormal \textit \textsf \texttt \textsc \textup \mbox \hbox \emph",
})  # fmt: skip

RELATIONS = _rows({
    "=": r"= \equiv ≡ := =: \coloneqq \coloneq \eqqcolon \triangleq \doteq \defeq \eqdef ≔ ≜ ≝",
    "!=": r"\neq \ne ≠",
    "<": r"< \lt",
    ">": r"> \gt",
    "<=": r"\le \leq \leqslant \leqq ≤ ⩽ ≦ <=",
    ">=": r"\ge \geq \geqslant \geqq ≥ ⩾ ≧ >=",
    "approx": r"\approx \simeq \cong \approxeq \thickapprox ≈ ≃ ≅",
    "propto": r"\propto \varpropto ∝",
    "sim": r"\sim \thicksim \backsim ∼",
    "in": r"\in ∈",
    "notin": r"\notin ∉",
    "subset": r"\subset \subseteq \subsetneq \supset \supseteq ⊂ ⊆",
    "succ": r"\succ ≻",
    "succeq": r"\succeq \succcurlyeq ⪰ ≽",
    "prec": r"\prec ≺",
    "preceq": r"\preceq \preccurlyeq ⪯ ≼",
    "gets": r"\leftarrow \gets \longleftarrow ←",
    "to": r"\to \rightarrow \longrightarrow \mapsto \longmapsto \downarrow \uparrow → ↦",
    "perp": r"\perp \bot ⊥",
    "other": r"\ll \gg \lesssim \gtrsim \asymp \ni \nsim \models \vdash \nRightarrow",
    "implies": r"\Rightarrow \implies \Longrightarrow \therefore ⇒ ⟹ ∴",
    "implied": r"\Leftarrow \impliedby \Longleftarrow ⇐ ⟸",
    "iff": r"\Leftrightarrow \iff \Longleftrightarrow \leftrightarrow \longleftrightarrow ⇔ ⟺",
})  # fmt: skip
CONNECTIVES = words("implies implied iff")
DEFINING = words(r":= =: \coloneqq \coloneq \eqqcolon \triangleq \doteq \defeq \eqdef ≔ ≜ ≝")
DEFINING_NOTES = words(r"def def. Def Def. \Delta \triangle \vartriangle")

FONTS = _rows({
    "bold": r"\mathbf \boldsymbol \bm \pmb \bold \textbf \mathbfit \symbf",
    "roman": r"\mathrm \mathsf \mathtt \operatorname \mathit \mathsfit \mathup \symup",
    "cal": r"\mathcal \mathscr \mathfrak",
    "bb": r"\mathbb \mathds \mathbbm \Bbb",
})  # fmt: skip
FONT_SWITCHES = {
    r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\cal": r"\mathcal",
    r"\it": r"\mathit", r"\tt": r"\mathtt",
}  # fmt: skip
ACCENTS = _rows({
    "hat": r"\hat \widehat", "bar": r"\bar \overline", "tilde": r"\tilde \widetilde",
    "vec": r"\vec \overrightarrow", "dot": r"\dot", "ddot": r"\ddot", "check": r"\check",
    "breve": r"\breve", "underline": r"\underline", "mathring": r"\mathring",
})  # fmt: skip

# Opening fence: the kind of bracket that it makes with each closing fence.
FENCES = {
    "(": {")": "(", "]": "(]"},
    "[": {"]": "[", ")": "[)"},
    r"\{": {r"\}": "{", r"\right.": "cases"},
    r"\langle": {r"\rangle": "<"},
    r"\lfloor": {r"\rfloor": "floor"},
    r"\lceil": {r"\rceil": "ceil"},
    r"\left.": {"|": "eval"},
    "|": {"|": "|"},
    r"\|": {r"\|": "||"},
}
BARS = words(r"| \|")
OPENERS = frozenset(FENCES) - BARS - {r"\left."}
CLOSERS = words(r") ] \} \rangle \rfloor \rceil \right.")
OPENING_SIZES = words(r"\left \bigl \Bigl \biggl \Biggl \mleft")
CLOSING_SIZES = words(r"\right \bigr \Bigr \biggr \Biggr \mright")

SIGNS = words(r"+ - \pm \mp")
TIMES = words(r"""
    \cdot \times * / \odot \circ \otimes \oslash \oplus \cup \cap \setminus \backslash \wedge \vee
    \land \lor \bmod \mod \star \diamond
""")
SEPARATORS = {",": ",", ";": ";", ":": ":", "|": "|", r"\mid": "|", r"\|": "||"}
DOTS = words(r"\dots \vdots \ddots")
BIG_OPERATORS = words(r"\sum \prod \int")
MARKS = BIG_OPERATORS | DOTS | words(r"""
    \partial \nabla \infty \top \dagger \prime \% \emptyset \varnothing \neg \iint \iiint \oint
    \bigcup \bigcap \forall \exists
""")  # fmt: skip

SPACES = words(r"\, \; \: \> \! ~ \thinspace \medspace \thickspace \enspace \space") | {
    "\\ ",
    "\\\n",
}
INVISIBLE = words(r"""
    \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag
    \big \Big \bigg \Bigg \bigm \Bigm \middle \mathop \mathbin \mathrel \mathord \mathopen
    \mathclose \boxed \ensuremath \xspace \pause \hline \allowbreak \displaybreak \relax \protect
    \small \footnotesize \scriptsize \tiny \large \Large \normalsize \qedhere \hfill \strut \smash
    \mathclap \mathllap \mathrlap \lefteqn \cancel \bcancel \boldmath \mathnormal \negthinspace
    \mathstrut \displaylimits \noindent \centering \/ \- $ \( \) \IEEEnonumber
    \IEEEyesnumber \IEEEyessubnumber \alert \onslide \uncover \visible \delimsize \xcancel \nobreak
    \mathinner \mathpunct \negmedspace \negthickspace \hfil \LARGE \huge \Huge \cramped \biggm
    \Biggm \unboldmath \nonscript
""")
# Commands that vanish with their first argument.
INVISIBLE_WITH_ARGUMENT = words(r"""
    \hspace \hspace* \vspace \vspace* \phantom \hphantom \vphantom \color \textcolor \colorbox
    \mspace \cline \require
""")
# Commands whose argument is kept as raw text.
VERBATIM = words(r"\text \label \tag \eqref \ref \textcircled")

MATRICES = {
    "matrix": "", "smallmatrix": "", "array": "", "subarray": "", "pmatrix": "(", "bmatrix": "[",
    "Bmatrix": "[", "psmallmatrix": "(", "bsmallmatrix": "[", "vmatrix": "|", "Vmatrix": "||",
}  # fmt: skip
CASES = words("cases dcases rcases")
WITH_COLUMNS = words("array subarray alignat alignedat tabular")

LATEX_OPERATORS = words("""
    log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan min max sup inf
    lim liminf limsup det dim ker arg Pr gcd deg
""")
# Authors take these for commands too.
OPERATORS = LATEX_OPERATORS | words(
    "argmin argmax tr Tr trace diag rank eig sign sgn Var Cov Corr var cov softmax sigmoid"
)
# These are one word even when typed without a backslash.
PLAIN_WORDS = OPERATORS - words("lg sec inf sup arg deg dim ker") | words("const ReLU relu logit")

# A single word of `\text` is a name, unless it is one of these.
PROSE = words("""
    all also and any as assuming at because but by each else for from given hence if iff in is
    let of on or otherwise since so that then therefore thus to using when whenever where while with
    assume choosing find maximise maximize minimise minimize now setting solve suppose taking
""")
