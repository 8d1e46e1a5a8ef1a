"""What a letter usually stands for. This is the only table of letters, and use outranks it.

A prior picks the likeliest reading where the text shows nothing. The other reading is still tried
before an alarm, so renaming a letter can cost a proof but cannot make a right step wrong.
"""

from enum import Enum


class Usually(Enum):
    """The letters of each habit, likeliest first. `"i" in Usually.INDEX` asks the table."""

    INDEX = "i j k l t"
    ENTRY = "i j"  # an index even where nothing is summed
    POSITION = "n m d p q r s c y h N M K T D L"  # a last member or a class, in a subscript
    SECOND_INDEX = "a b e f g h o u v"  # beside another index, or on a declared array
    LAYER = r"l \ell L"
    OF_LAYER = r"W w b a z h x y o s u A Z H \delta \theta \Theta"
    STEP = "t k"
    WHOLE_NUMBER = "i j k l m n t"
    COUNT = "n N m"
    SIZE = "n d k m p q r s"
    CAPITAL_SIZE = "D K M P"
    CONSTANT = r"a b c k C \mu"
    CAPITAL_NUMBER = "C K L M N"
    COEFFICIENT = r"\lambda \alpha \eta \gamma \tau \rho \sigma \pi \kappa \nu n m N"
    OFFSET = r"b c \epsilon \varepsilon \mu"  # may be one number that is added to every entry
    VARIABLE = "x t z y u v w"
    WEIGHT = r"w \theta \beta W \phi"
    FUNCTION = r"f g h F G L J \ell \phi \varphi \psi \Phi \sigma \Gamma"
    DIFFERENTIATED = r"f g h F G \ell \phi \varphi \psi \sigma"  # f′ is never a transpose
    OBJECTIVE = r"L J \ell f"
    ONLY_FUNCTION = "f g h"
    ACTIVATION = r"\phi \varphi \sigma"
    NONLINEARITY = r"\sigma \phi \varphi \psi \varsigma f g h s a S"
    DENSITY = "p P q"
    PROBABILITY = r"p P q \theta \pi"
    MEAN = r"\mu"
    RANDOM = "X Y Z"
    OF_POLICY = r"v q d r p \rho \mu \eta"  # as a capital is, with a raised π
    SPECTRUM = r"\lambda \sigma \rho"
    IMAGINARY = r"i j \imath \jmath"

    def __init__(self, letters: str) -> None:
        self.letters = tuple(letters.split())

    def __contains__(self, letter: object) -> bool:
        return letter in self.letters
