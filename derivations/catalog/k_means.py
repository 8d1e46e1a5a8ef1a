"""The centre of a cluster is the mean of its members."""

from derivations.steps import Derivation, Page, derive


def derivation() -> Derivation:
    page = Page("k-means")
    page.say(
        "The entry $r_{nk}$ is 1 if the point $x_n$ is in cluster $k$, and else 0. One step moves "
        "each point to the cluster with the nearest centre. The other moves the centres:"
    )
    loss = r"J = \sum_{n=1}^N \sum_{k=1}^K r_{nk} \|x_n - \mu_k\|^2"
    page.include(derive(loss, r"\mu_k", [r"x_n \in \mathbb{R}^d", r"r_{nk} \in \{0, 1\}"]))
    return page.finish()


def sample() -> dict[str, object]:
    return {"x": [[0, 0], [1, 0], [0, 2], [6, 5], [7, 7]], "r": [[1, 0]] * 3 + [[0, 1]] * 2}
