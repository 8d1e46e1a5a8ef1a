"""The commands of popular packages, as macros that keep their meaning and drop their looks."""

# Documents use these without saying where they come from, and all mean the same by them.
COMMON = r"""
    \def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\Reals{\mathbb{R}}
    \def\E{\mathbb{E}} \def\T{\top} \def\dd{\mathrm{d}}
    \NewDocumentCommand\norm{s o m}{\lVert#3\rVert} \NewDocumentCommand\abs{s o m}{\lvert#3\rvert}

    \def\P{\mathbb{P}} \def\L{\mathcal{L}} \def\lset{\left\{} \def\rset{\right\}}
    \def\lpar{\left(} \def\rpar{\right)} \def\lparen{(} \def\rparen{)}
    \def\lsq{\left[} \def\rsq{\right]} \def\lcurl{\left\{} \def\rcurl{\right\}}

    \NewDocumentCommand\@order{m}{\IfValueT{#1}{^{#1}}}
    \NewDocumentCommand\@derivative{m m m m}{\IfValueTF{#4}
        {\frac{#1\@order{#2}#3}{#1#4\@order{#2}}} {\frac{#1\@order{#2}}{#1#3\@order{#2}}}}
    \NewDocumentCommand\dv{o m g}{\@derivative d{#1}{#2}{#3}}
    \NewDocumentCommand\pdv{o m g g}{\IfValueTF{#4}
        {\frac{\partial^2#2}{\partial#3\partial#4}} {\@derivative\partial{#1}{#2}{#3}}}

    \def\displaylines#1{\begin{gathered}#1\end{gathered}}
    \def\eqalign#1{\begin{aligned}#1\end{aligned}} \let\eqalignno\eqalign
    \def\Aboxed#1{#1} \def\shoveleft#1{#1} \def\shoveright#1{#1}
    \NewDocumentCommand\MoveEqLeft{o}{} \def\intertext#1{\\} \let\shortintertext\intertext
    \NewDocumentCommand\eqno{d() g}{\tag{\IfValueT{#1}{#1}}} \let\leqno\eqno
    \def\addtocounter#1#2{} \def\stepcounter#1{} \def\refstepcounter#1{} \def\tikzmark#1{}
    \def\index#1{} \def\noalign#1{} \def\IEEEeqnarraymulticol#1#2#3{#3}

    \def\resizebox#1#2#3{{#3}} \def\adjustbox#1#2{{#2}} \def\fcolorbox#1#2#3{{#3}}
    \NewDocumentCommand\scalebox{m o m}{{#3}} \NewDocumentCommand\raisebox{m o o m}{\mbox{#4}}
    \def\fbox#1{\mbox{#1}} \NewDocumentCommand\makebox{o o m}{\mbox{#3}} \let\framebox\makebox
    \NewDocumentCommand\bbox{o m}{{#2}} \let\tcbhighmath\bbox \let\mathmakebox\bbox
    \NewDocumentCommand\parbox{o m m}{\mbox{#3}}
    \def\cancelto#1#2{{#2}} \def\href#1#2{{#2}} \def\class#1#2{{#2}} \let\cssId\class
    \let\htmlClass\class \let\htmlId\class \let\htmlStyle\class \let\style\class
    \def\mathchoice#1#2#3#4{#1} \def\texorpdfstring#1#2{#1} \def\ifmmode#1\fi{\@then#1\else\fi}
    \def\@then#1\else#2\fi{#1} \def\ifstrempty{\IfBlankTF} \def\ifblank{\IfBlankTF}
    \NewDocumentCommand\SI{o m m}{\num{#2}\,\text{#3}}
""" + "".join(
    rf"\def\{name}{{\begin{{{name}}}}} \def\end{name}{{\end{{{name}}}}}"
    for name in ("equation", "align", "aligned", "gather", "multline", "split", "eqnarray")
)

_TRIGONOMETRY = "".join(
    rf"""\NewDocumentCommand\{name}{{o d()}}{{\operatorname{{{name}}}
        \IfValueTF{{#2}}{{\@order{{#1}}(#2)}}{{\IfValueT{{#1}}{{[#1]}}}}}}"""
    for name in ("sin", "cos", "tan", "sec", "csc", "cot", "sinh", "cosh", "tanh", "log", "ln")
)

# These names mean other things elsewhere (\vb is often a bold b), so the package must be loaded.
PACKAGES = {
    "physics": _TRIGONOMETRY + r"""
        \let\derivative\dv \let\partialderivative\pdv \let\pderivative\pdv
        \NewDocumentCommand\dd{o}{\,\mathrm{d}\@order{#1}} \let\differential\dd
        \def\vb#1{\mathbf{#1}} \def\va#1{\vec{\mathbf{#1}}} \def\vu#1{\hat{\mathbf{#1}}}
        \def\vdot{\cdot} \def\cross{\times} \def\grad{\nabla} \def\div{\nabla\cdot}
        \def\curl{\nabla\times} \def\laplacian{\nabla^2} \def\var{\delta} \def\order#1{O(#1)}
        \def\pqty#1{\left(#1\right)} \def\bqty#1{\left[#1\right]} \def\vqty#1{\left|#1\right|}
        \def\Bqty#1{\left\{#1\right\}} \def\flatfrac#1#2{#1/#2}
        \NewDocumentCommand\qty{g}{\IfValueTF{#1}{\Bqty{#1}}{}} \let\quantity\qty
        \NewDocumentCommand\mqty{d()}{\IfValueTF{#1}{\pmqty{#1}}\@mqty}
        \NewDocumentCommand\@mqty{o}{\IfValueTF{#1}{\bmqty{#1}}\@@mqty}
        \NewDocumentCommand\@@mqty{d||}{\IfValueTF{#1}{\vmqty{#1}}\@@@mqty}
        \def\@@@mqty#1{\begin{matrix}#1\end{matrix}} \def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}}
        \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}} \def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}}
        \let\mdet\vmqty \def\eval#1{\left.#1\right|} \let\evaluated\eval
        \def\qq#1{\quad\text{#1}\quad} \let\qqtext\qq \def\qc{,\quad}
        \def\qif{\qq{if}} \def\qand{\qq{and}} \def\qor{\qq{or}} \def\qfor{\qq{for}}
        \def\qthen{\qq{then}} \def\qsince{\qq{since}} \def\qotherwise{\qq{otherwise}}
    """,
    "commath": r"""
        \def\dif{\,\mathrm{d}}
        \NewDocumentCommand\od{o m m}{\@derivative d{#1}{#2}{#3}} \let\dod\od \let\tod\od
        \NewDocumentCommand\pd{o m m}{\@derivative\partial{#1}{#2}{#3}} \let\dpd\pd \let\tpd\pd
        \NewDocumentCommand\del{o m}{\left(#2\right)} \NewDocumentCommand\sbr{o m}{\left[#2\right]}
        \NewDocumentCommand\cbr{o m}{\left\{#2\right\}} \let\set\cbr
        \NewDocumentCommand\eval{o m}{\left.#2\right|}
    """,
    "derivative": r"""
        \NewDocumentCommand\odv{s o m m}{\IfBooleanTF{#1}
            {\@derivative d{#2}{}{#4}#3} {\@derivative d{#2}{#3}{#4}}}
        \NewDocumentCommand\pdv{s o m m}{\IfBooleanTF{#1}
            {\@derivative\partial{#2}{}{#4}#3} {\@derivative\partial{#2}{#3}{#4}}}
    """,
}  # fmt: skip
