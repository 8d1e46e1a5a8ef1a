"""The log-evidence is a lower bound plus the divergence of a guess from the posterior."""

from derivations.steps import Derivation, Page, derive

BOUND = r"\mathbb{E}_{q(z)}\left[ \log \frac{p(x, z)}{q(z)} \right]"


def derivation() -> Derivation:
    page = Page("The evidence lower bound")
    page.say("For any law $q(z)$ of the hidden variable, the log-evidence has two parts.")
    page.include(derive(rf"\log p(x) = {BOUND} + \mathrm{{KL}}(q(z) \| p(z \mid x))"))
    page.say("The first part is a lower bound, the ELBO.")
    page.include(derive(rf"\log p(x) \ge {BOUND}"))
    page.say("It rewards a good reconstruction, and punishes straying from the prior.")
    fit = r"\mathbb{E}_{q(z)}[\log p(x \mid z)]"
    page.include(derive(rf"{BOUND} = {fit} - \mathrm{{KL}}(q(z) \| p(z))"))
    return page.finish()
