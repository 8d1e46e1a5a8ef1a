"""What the shape of a whole claim says about its symbols and sizes, gathered once."""

from derivations import terms as t


class Survey:
    def __init__(self, *claim: t.Prop) -> None:
        nodes = list(t.walk(*claim))
        self.claim = claim
        self.integers = t.integer_symbols(*claim)
        self.sizes = t.size_symbols(*claim) if self.integers else self.integers
        self.random = t.random_symbols(*claim)
        self.inverted = {node.arg for node in nodes if type(node) is t.Inverse}
        self.blocks = [node for node in nodes if type(node) is t.Block]
        shapes = dict.fromkeys(node.shape for node in nodes if isinstance(node, t.Term))
        # The sides of matrices that are neither 1 nor a letter, such as 3 and d + 1.
        self.compound = [
            size for shape in shapes for size in shape if size != 1 and not isinstance(size, str)
        ]
