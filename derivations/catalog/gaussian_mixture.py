"""The M-step of EM gives weighted means, variances and shares."""

from derivations.steps import Derivation, Page, derive


def derivation() -> Derivation:
    page = Page("EM for a mixture of Gaussians")
    page.say(
        "The E-step finds each responsibility $r_{nk}$: the probability, under the present "
        "parameters, that the point $x_n$ came from component $k$. The M-step holds those fixed, "
        "and maximises the expected log-likelihood of the points and their components, as follows."
    )
    density = r"\mathcal{N}(x_n \mid \mu_k, \sigma_k^2)"
    expected = rf"Q = \sum_{{n=1}}^N \sum_{{k=1}}^K r_{{nk}} \log(w_k {density})"
    given = [r"r_{nk} \ge 0", r"\sum_{k=1}^K r_{nk} = 1", r"\sum_{k=1}^K w_k = 1"]
    page.include(derive(expected, [r"\mu_k", r"\sigma_k^2", "w_k"], given, maximize=True))
    return page.finish()


def sample() -> dict[str, object]:
    return {"x": [1.0, 1.5, 2.5, 7.0, 8.0, 9.5, 10.0], "r": [[1, 0]] * 3 + [[0, 1]] * 4}
