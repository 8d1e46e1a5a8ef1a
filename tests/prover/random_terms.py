"""Random terms, hypotheses and slips, drawn from few symbols so that they often interact."""

from dataclasses import replace
from fractions import Fraction

from derivations import terms as t

SIZES = ["n", "n", "n", "m", 2, 1]
FUNCTIONS = [
    *["exp", "log", "sqrt", "abs"] * 3,
    *["sign", "floor", "sin", "cos", "tan", "arctan", "arcsin", "tanh", "sigmoid", "gamma", "relu"],
]
SIGNS = ["=", "!=", "<", "<=", ">", ">="]
RANGES = ["scalar_sum_again", "scalar_sum_again", "scalar_delta", "scalar_cases", "scalar_product"]
N, M, K = t.Var("n"), t.Var("m"), t.Var("k")


def number(value):
    return t.Neg(t.num(-value)) if value < 0 else t.num(value)


class Maker:
    def __init__(self, random, themes=None):
        self.random = random
        self.pick = random.choice
        self.indices = []
        self.made = []
        # Each maker leans towards a few constructions, so that these meet one another.
        scalars = [name for name in dir(self) if name.startswith("scalar_")]
        matrices = [name for name in dir(self) if name.startswith("matrix_")]
        themes = themes or random.choice([RANGES, *(random.sample(scalars, 4) for _ in range(3))])
        self.scalars = ["scalar_arithmetic"] * 3 + themes * 2
        self.matrices = ["matrix_product", "matrix_sum", *random.sample(matrices, 4)]

    def integer(self):
        base = self.pick([*self.indices * 4, N, M, K, t.ONE, t.TWO])
        others = [t.add(base, number(self.pick([-2, -1, 1, 1]))), t.sub(t.add(N, t.ONE), base)]
        return self.pick([base, base, base, base, *others, others[0]])

    def leaf(self):
        family = t.Var(self.pick("xxy"), indices=(self.integer(),))
        twice = t.Var("z", indices=(self.integer(), self.integer()))
        constant = number(self.pick([0, 1, 1, 2, -1, 3, Fraction(1, 2)]))
        plain = [t.Var("a"), t.Var("a"), t.Var("b"), constant, constant, self.integer()]
        return self.pick(
            plain + [family] * (6 if self.indices else 1) + [twice] * len(self.indices)
        )

    def scalar(self, depth):
        if depth <= 0:
            return self.leaf()
        if self.made and self.random.random() < 0.15:
            return self.pick(self.made)
        term = getattr(self, self.pick(self.scalars))(depth - self.pick([1, 1, 2]))
        if not self.indices:
            self.made.append(term)
        return term

    def scalar_arithmetic(self, depth):
        return self.pick([t.add, t.sub, t.mul, t.mul, t.Div])(
            self.scalar(depth), self.scalar(depth)
        )

    def scalar_power(self, depth):
        fixed = number(self.pick([2, 2, 3, -1, 0, Fraction(1, 2), Fraction(-3, 2), Fraction(1, 3)]))
        return t.Pow(self.scalar(depth), self.pick([fixed, fixed, self.integer(), self.leaf()]))

    def scalar_function(self, depth):
        return t.call(self.pick(FUNCTIONS), self.scalar(depth))

    def scalar_extremum(self, depth):
        return t.call(self.pick(["min", "max"]), self.scalar(depth), self.scalar(depth - 1))

    def scalar_counting(self, depth):
        binomial = t.call("binomial", self.pick([N, self.integer()]), self.integer())
        term = self.pick([binomial, t.call("factorial", self.integer())])
        return t.mul(term, self.scalar(depth))

    def scalar_call(self, depth):
        vector = t.Call("g", (self.matrix("n", 1, depth - 1),))
        return self.pick([t.Call("f", (self.scalar(depth),)), vector])

    def scalar_cases(self, depth):
        side = self.pick([self.integer, self.leaf])
        condition = t.Relation(self.pick(SIGNS), side(), side())
        return t.Cases(((self.scalar(depth), condition),), self.pick([t.ZERO, self.scalar(depth)]))

    def scalar_delta(self, depth):
        return t.mul(t.Delta(self.pick(self.indices or [K]), self.integer()), self.scalar(depth))

    def scalar_sum(self, depth, kind=t.Sum):
        lower = self.pick([t.ONE, t.ONE, t.ONE, t.ZERO, t.TWO, self.integer()])
        upper = self.pick([N, N, N, M, self.integer(), self.integer()])
        index = t.Var(f"i{len(self.indices)}")
        self.indices.append(index)
        body = self.scalar(depth)
        self.indices.pop()
        return kind(index, lower, upper, body)

    def scalar_sum_again(self, depth):
        return self.scalar_sum(depth + (len(self.indices) < 2))

    def scalar_product(self, depth):
        return self.scalar_sum(depth, t.Product)

    def scalar_derivative(self, depth):
        by = self.pick([t.Var("a"), t.Var("a"), t.Var("x", indices=(self.integer(),))])
        derivative = t.Derivative(self.scalar(depth + 1), by)
        point = t.Definition(t.Var("a"), self.scalar(0))
        return self.pick([derivative, derivative, t.At(derivative, (point,))])

    def scalar_expectation(self, depth):
        return t.Expect(self.scalar(depth))

    def scalar_of_square(self, depth):
        size = self.pick(SIZES)
        return self.pick([t.Trace, t.Det])(self.matrix(size, size, depth + 1))

    def scalar_of_matrix(self, depth):
        matrix = self.matrix(self.pick(SIZES), self.pick(SIZES), depth)
        entry = t.Part(matrix, *(t.ONE if size == 1 else self.integer() for size in matrix.shape))
        norm = t.Norm(matrix, self.pick(["", "", "1"]))
        return self.pick([entry, norm, self.matrix_product(1, 1, depth)])

    def matrix(self, rows, columns, depth):
        if rows == columns == 1:
            return self.scalar(depth)
        if depth > 0:
            return getattr(self, self.pick(self.matrices))(
                rows, columns, depth - self.pick([1, 1, 2])
            )
        if self.random.random() < 0.15:
            return t.Identity(rows) if rows == columns else t.Filled(1, (rows, columns))
        if str(rows) < str(columns) or (rows == columns and self.random.random() < 0.3):
            return t.Transpose(t.Var(f"{self.pick('AAB')}{columns}{rows}", (columns, rows)))
        return t.Var(f"{self.pick('AAB')}{rows}{columns}", (rows, columns))

    def matrix_product(self, rows, columns, depth):
        inner = self.pick(SIZES)
        return t.mul(self.matrix(rows, inner, depth), self.matrix(inner, columns, depth))

    def matrix_sum(self, rows, columns, depth):
        return self.pick([t.add, t.sub])(*(self.matrix(rows, columns, depth) for _ in range(2)))

    def matrix_scaled(self, rows, columns, depth):
        return t.mul(self.scalar(depth - 1), self.matrix(rows, columns, depth))

    def matrix_entrywise(self, rows, columns, depth):
        left, right = (self.matrix(rows, columns, depth) for _ in range(2))
        return self.pick([t.Hadamard((left, right)), t.call(self.pick(FUNCTIONS), left)])

    def matrix_inverse(self, rows, columns, depth):
        square = self.matrix(rows, rows, depth)
        other = self.pick([t.Inverse(square)] * 3 + [t.Pow(square, self.integer())])
        again = self.pick([square, self.matrix(rows, rows, 0)])
        return t.mul(*self.random.sample([other, again], 2), self.matrix(rows, columns, depth - 1))

    matrix_inverse_again = matrix_inverse

    def matrix_diagonal(self, rows, columns, depth):
        return t.mul(t.Diag(self.matrix(rows, 1, depth)), self.matrix(rows, columns, depth - 1))

    def matrix_gradient(self, rows, columns, depth):
        by = t.Var(f"A{rows}{columns}", (rows, columns))
        inner = t.Trace(t.mul(self.matrix(columns, rows, depth), by))
        return t.Derivative(self.pick([inner, t.mul(inner, self.scalar(depth))]), by)

    def matrix_blocks(self, rows, columns, depth):
        parts = self.pick(SIZES), self.pick(SIZES)
        left = t.Block((tuple(self.matrix(rows, part, depth - 1) for part in parts),))
        right = t.Block(tuple((self.matrix(part, columns, depth - 1),) for part in parts))
        square = t.Block(tuple(tuple(self.matrix(p, q, 0) for q in parts) for p in parts))
        middle = self.pick([[], [square], [t.Inverse(square)], [t.Det(square)]])
        return t.mul(left, *middle, right)

    def matrix_kronecker(self, rows, columns, depth):
        """Between two vectors that are as long as the product is high and wide."""
        a, b, c, d = (self.pick(["n", "m", 2, 1]) for _ in range(4))
        inner = t.Kronecker(self.matrix(a, c, depth - 1), self.matrix(b, d, depth - 1))
        left = self.pick([t.Vec(self.matrix(b, a, 0)), t.Vec(self.matrix(a, b, 0))])
        right = self.pick(
            [t.Vec(self.matrix(d, c, 0)), t.Kronecker(self.matrix(c, 1, 0), self.matrix(d, 1, 0))]
        )
        return t.mul(t.mul(t.Transpose(left), inner, right), self.matrix(rows, columns, 0))

    def scalar_kronecker(self, depth):
        a, b = self.pick(["n", 2]), self.pick(["n", "m"])
        pair = [t.Kronecker(self.matrix(a, a, 0), self.matrix(b, b, depth - 1)) for _ in range(2)]
        return self.pick([t.Trace(t.mul(*pair)), t.Det(pair[0]), t.Norm(t.sub(*pair))])

    def term(self):
        if self.random.random() < 0.3:
            return self.matrix(self.pick(SIZES), self.pick(SIZES), self.pick([1, 2, 2]))
        return self.scalar(self.pick([2, 2, 3, 3, 4]))

    def facts(self):
        a, i = t.Var("a"), t.Var("i")
        x, square = t.Var("x", indices=(i,)), t.Var("Ann", ("n", "n"))
        options = [
            t.Relation(self.pick(SIGNS), self.pick([a, t.Var("b")]), self.leaf()),
            t.Relation(self.pick(SIGNS), self.integer(), self.integer()),
            t.equation(self.scalar(1), self.scalar(1)),
            t.ForAll(i, t.Relation(self.pick(SIGNS), x, self.pick([t.ZERO, a]))),
            t.ForAll(i, t.Member(x, (self.pick([t.ZERO, number(-1)]), t.ONE))),
            t.equation(t.Sum(i, t.ONE, N, x), t.ONE),
            t.And((t.Relation("<=", t.ONE, K), t.Relation("<=", K, N))),
            t.equation(square, self.pick([t.Transpose(square), t.Neg(t.Transpose(square))])),
            t.equation(t.mul(t.Transpose(square), square), t.Identity("n")),
            t.equation(*(self.matrix("n", 1, 1) for _ in range(2))),
            t.Is(square, self.pick(["positive definite", "invertible", "diagonal"])),
            t.Is(self.pick([a, x]), "random"),
            t.Normal(a, self.pick([t.ZERO, t.Var("b")]), t.Var("v")),
            t.And((t.Is(x, "independent"), t.ForAll(i, t.Normal(x, t.Var("b"), t.TWO)))),
            t.Is(x, "independent"),
        ]
        return self.random.sample(options, self.pick([0, 0, 1, 1, 2, 3]))


class SpectralMaker(Maker):
    """Terms for the lemmas: few matrices, under the operators that have no entries of their own."""

    def __init__(self, random):
        super().__init__(random)
        self.scalars = ["scalar_arithmetic", "scalar_of_square", *["spectral_scalar"] * 4]
        self.matrices = ["matrix_product", "matrix_sum", "matrix_scaled", "matrix_diagonal"]
        self.matrices += ["spectral_matrix"] * 4

    def leaf(self):
        return self.pick([t.Var("a"), t.Var("a"), number(self.pick([0, 1, 2, -1]))])

    def spectral_scalar(self, depth):
        square, any_shape = self.square(depth), self.matrix("n", self.pick(SIZES), depth)
        values, i = t.Eigenvalues(square), t.Var("i")
        options = [
            t.Rank(any_shape),
            t.Rank(square),
            t.MatrixNorm(any_shape, self.pick(["1", "2", "inf", "max", "*"])),
            self.pick([t.Largest, t.Smallest])(values),
            t.Sum(i, t.ONE, N, t.Pow(t.Part(values, i, t.ONE), self.pick([t.ONE, t.TWO]))),
            self.pick([t.Trace, t.Det, t.Norm])(square),
            t.Derivative(t.Trace(square), t.Var("a")),
        ]
        return t.expanded(self.pick(options))

    def square(self, depth):
        a, b, unit = t.Var("Ann", ("n", "n")), self.matrix("n", "n", depth - 1), t.Identity("n")
        function = t.matrix_function(self.pick(["exp", "exp", "sin", "cos", "sqrt", "log"]), b)
        options = [a, b, function, function, t.Inverse(b), t.Pow(b, self.pick([t.TWO, N]))]
        options += [t.add(b, t.mul(self.leaf(), unit)), t.mul(t.Transpose(a), b, a)]
        return self.pick([*options, t.mul(t.Transpose(b), b), t.mul(a, b, t.Inverse(a))])

    def spectral_matrix(self, rows, columns, depth):
        if rows == columns == "n" and self.random.random() < 0.6:
            return self.square(depth)
        return t.Pseudoinverse(self.matrix(columns, rows, depth))

    def term(self):
        return self.pick([self.spectral_scalar(self.pick([1, 2])), self.matrix("n", "n", 2)])

    def facts(self):
        a = t.Var("Ann", ("n", "n"))
        kinds = ["positive definite", "positive semidefinite", "diagonal", "upper triangular"]
        options = [t.Is(a, kind) for kind in [*kinds, "invertible"]]
        options += [t.equation(a, t.Transpose(a)), t.equation(t.mul(a, a), a)]
        options += [t.equation(t.mul(t.Transpose(a), a), t.Identity("n"))]
        return self.random.sample(options, self.pick([0, 1, 1]))


def slipped(node, random):
    """The tree with one small change, which may leave it as it was or ill-shaped."""
    target = random.choice([part for part in t.walk(node) if isinstance(part, t.Term | t.Relation)])
    changed = _changed(target, random)
    seen = []

    def rebuilt(part):
        if part == target and (not seen or random.random() < 0.3):
            seen.append(part)
            return changed
        if isinstance(part, t.Binder | t.ForAll):
            return part.map(lambda child: child if child is part.index else rebuilt(child))
        if isinstance(part, t.Derivative | t.Definition | t.Is):
            return part if isinstance(part, t.Is) else replace(part, body=rebuilt(part.body))
        return part.map(rebuilt)

    return rebuilt(node)


def _changed(term, random):
    if isinstance(term, t.Relation):
        return replace(term, sign=random.choice(SIGNS))
    options = [t.Neg(term), t.Transpose(term), t.mul(t.TWO, term)]
    options += [child for child in term.children if isinstance(child, t.Term)] * 2
    if term.is_scalar:
        options += [t.add(term, t.ONE), t.sub(term, t.ONE), t.call("abs", term), t.ZERO, t.ONE]
        options += [t.Div(t.mul(term, term), term), t.call("sqrt", t.mul(term, term))]
    if isinstance(term, t.Mul):
        options += [t.mul(*random.sample(term.factors, len(term.factors)))] * 3
    return random.choice([option for option in options if option.shape == term.shape])
