"""A small document for each sign of the evidence."""

import pytest

from derivations.documents.formats import read
from derivations.documents.judging import evidence, prepare
from derivations.documents.judging.attempts import attempt

SLIP = r"$$f = (a + b)^2 = a^2 - 2ab + b^2$$"
SHAPES = r"Let $X \in \mathbb{R}^{n \times d}$ and $w \in \mathbb{R}^d$. "

EXAMPLES = {
    "value": "Let $f(x) = x^2$. Then $f(3) = 6$.",
    "solved": r"Suppose $aw + b = c$. Hence $$w = \frac{c + b}{a}$$",
    "arithmetic": "$$2 + 2 = 5$$",
    "numbers": "Let $x = 3$. $$y = x^2 = 6$$",
    "derivative": r"$$\frac{d}{dx} x^3 = 3x$$",
    "display": SLIP,
    "general": "For all $a$ and $b$, $$(a + b)^2 = a^2 + b^2$$",
    "declared": r"Let $A \in \mathbb{R}^{n \times n}$. $$\det(2A) = 2 \det(A)$$",
    "arrow": r"$$x^2 = 9 \Rightarrow x = 3$$",
    "stray": "$$f = (a - 2) (a + b) = (a - z) a + (a - 2) b$$",
    "alike": "$$f = a (x + y) + b (x - y) + c = a (x + y) + b (x + y) + c$$",
    "elementary": SLIP,
    "first mention": SLIP,
    "same symbols": SLIP,
    "misfit": SHAPES + "$$g = X X w = X (X w)$$",
    "definition": SHAPES + "$$g = X X w$$",
    "stated shapes": SHAPES + "$$g = X X w = X (X w)$$",
    "shapes at hand": SHAPES + "$$g = X X w = X (X w)$$",
    "near miss": SLIP,
    "arrays": "We multiply matrices. $$f = AB + BA = 2AB$$",
    "likely slip": SLIP,
    "skipped": "$$f = (a + b)^2 = a^2 - 2ab + b^2 = a (a + 2b) + b^2$$",
    "restatement": "$$f = (a + b)^2$$ $$f = a^2 - 2ab + b^2$$",
    "stipulated": "We require $$(a + b)^2 = a^2 + b^2$$",
    "another case": "$$f = (a + b)^2$$ In the other design $$f - 1 = (a - b)^2$$",
    "reasoned": "Because the sides are equal, $$p = 2a + 2b = 4a$$",
    "equation": "At first $n = 1$. Counting gives $n^2 - n = 90$.",
    "in passing": "It has $(a + b)^2 = a^2 + b^2$.",
    "inequality": r"$$f = (a + b)^2 \le a^2 + b^2$$",
    "zero side": "$$f = a (b + 1) - ab = 0$$",
    "bare symbols": "Let $a = 2c$. Let $b = 3c$. $$f = a + 0 = a = b$$",
    "dots": r"$$s = x_1 + \dots + x_n = n x_1$$",
    "mirrors": "$$E = u^T W_{ul} v + v^T W_{lu} u = 2 u^T W_{ul} v$$",
    "sketch": r"Let $A \in \mathbb{R}^{n \times d}$. $$[A, A] A = A A$$",
    "spelt out": r"Let $g(s) = s^2$. $$\frac{dg}{ds} = \frac{d}{ds} s^3$$",
    "after a ratio": r"$$p \propto (a + b)^2 = a^2 + b^2$$",
    "far apart": "$$f = a + b = c + d$$",
    "guessed misfit": r"$$f = \operatorname{tr}(A) = A$$",
    "evaluated": "Let $f(x) = x^2 + x$. At our point $$y = f(x) = 6$$",
    "unknown function": "$$s = g(a + b) = g(a) + g(b)$$",
    "misread": "$$s = g(a, b) + g = 2 g(a, b)$$",
    "namesakes": r"$$s = \sum_{i=1}^k w_i = w$$",
    "entries": r"$$s = (\mathbf{x}_i)_j = (\mathbf{x}_j)_i$$",
    "expectation": r"$$m = \mathbb{E}[X^2] = \mathbb{E}[X]^2$$",
    "probability": "$$P(A | B) = P(B | A) P(B) / P(A)$$",
    "lone size": r"$$s = \sum_{i=1}^n x_i = \sum_{i=1}^3 x_i$$",
    "supposed": "For example, $x = 2$ is a root. Thus $$x^2 + 1 = 6$$",
    "loose": "Let $g(x) = a + b$. $$y = g(u) = a - b$$",
    "undecided": r"Let $c = \int_0^1 e^{\sin 30 u} du$. $$f = (c + 1)^2 = c^2 + 1$$",
    "guessed premise": "$$a + b = 3c$$ $$a - b = c$$",
    "fragile": r"$$f = |x + \sin x| = x + \sin x$$",
    "long": "$$f = " + " + ".join("abcdeghkmnp") + " = " + " - ".join("abcdeghkmnp") + "$$",
    "plain algebra": "$$f = (a + b)^3 = a^3 + b^3$$",
    "reversed": r"$$f = a^2 + b^2 \le 2ab$$",
    "modelled": r"Let $X \sim U(0, b)$. $$m = E[X] = \frac{b}{3}$$",
    "optimum": r"$$m = \min_x (x^2 - 2ax) = a^3 + 1$$",
    "operation": "Let $2x + 6 = 14$. Subtracting 6, $$2x = 20$$",
    "pinned": "Let $x + y = 4$ and $x - y = 2$. Adding them gives $$2x = 5y$$",
    "ruled out": "Solve $x^2 - 5x + 6 = 0$. We find $$x = 4$$",
    "extended": "The score is $s = q k$. It becomes $$s = q k + 1$$",
    "parallel": "One gives $$3k + 1 = 10$$ and one gives $$5k + 1 = 21$$",
    "put in": r"$$f = 1 - \max(a, b)^2 = 1 - \max(a, 1 - a - c)^2$$",
    "same terms": "$$f = (a + b + c)^2 = a^2 + b^2 + c^2 + 2ab + 3ac + 5bc$$",
    "named part": r"$$f = a + \sum_{j=1}^k y_j = a + m$$",
    "tied": "Let $u = P v$. $$f = u^T A u + v^T B v + u^T v = (u + v)^T A B (u + v) + u^T u$$",
    "sign slip": SLIP,
    "slip of the pen": SLIP,
    "other example": r"Take $g(s) = s^2$. Next: $g'(s) = \frac{\partial s^3}{\partial s}$.",
    "new model": "$$f = (a + b)^2$$ $$f = a^2 + b^2$$",
    "rate": r"$$m = 1 + \frac{df}{dx}$$ $$\frac{d f(x)}{dx} = 2 f(x)$$",
    "summed": r"$$s = \sum_{i=1}^n x_i y_i = x_i y_i$$",
    "copied parts": "$$s = (g(a) + b)^2 = g(a)^2 + b^2$$",
    "partly known": "$$s = (g(a) + b)^2 = g(a)^2 - 2 b g(a) + b^2$$",
    "swap": "$$f = a (x + y) + b = ax + ay + b + a$$",
    "on the left": "$$f = (a - b)^2 (a + b) = a^3 + 3 a^2 b + 3 a b^2 + b^3$$",
    "negated": r"$$l = -a \log p$$ $$l = a \log p$$",
}


def signs(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, "utf-8")
    cases = prepare(read(path, None, tmp_path, None)).cases
    return {sign for case in cases for sign in attempt(case, slack=20).get("signs", ())}


@pytest.mark.parametrize("sign", evidence.SIGNS)
def test_each_sign_shows(tmp_path, sign):
    assert sign in signs(tmp_path, EXAMPLES[sign])


def test_a_plain_slip_shows_nothing_against_an_alarm(tmp_path):
    assert signs(tmp_path, SLIP) <= evidence.FOR.keys()


def test_each_sign_has_a_weight_on_its_side():
    assert evidence.WEIGHTS.keys() == evidence.SIGNS.keys() == EXAMPLES.keys()
    assert all(evidence.WEIGHTS[sign] > 0 for sign in evidence.FOR)
    assert all(evidence.WEIGHTS[sign] < 0 for sign in evidence.AGAINST)
