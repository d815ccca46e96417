"""Labels that hold TeX maths between dollar signs, and their forms as plain text and as LaTeX.

Only commands that both matplotlib and LaTeX know are accepted, so a label cannot make LaTeX read or write a file.
Matplotlib's mathtext judges the grammar.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Self

from shrinkcli.common.errors import suggest


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_SYMBOLS = _table(
    "alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ "
    "mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω "
    "Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω ell ℓ infty ∞ partial ∂ nabla ∇ "
    "times × cdot · pm ± mp ∓ div ÷ ast * star ⋆ circ ∘ bullet • dagger † prime ′ top ⊤ perp ⊥ otimes ⊗ odot ⊙ oplus ⊕ "
    "le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ ll ≪ gg ≫ approx ≈ sim ∼ simeq ≃ equiv ≡ propto ∝ in ∈ notin ∉ subset ⊂ "
    "subseteq ⊆ cup ∪ cap ∩ emptyset ∅ forall ∀ to → rightarrow → leftarrow ← Rightarrow ⇒ uparrow ↑ downarrow ↓ "
    "sum Σ prod Π int ∫ ldots … dots … cdots ⋯ mid | Re ℜ Im ℑ % % # # _ _ $ $"
)
_FUNCTIONS = {name: name for name in "log ln lg exp min max arg sin cos tan tanh det lim inf sup".split()}  # noqa: SIM905
_DELIMITERS = _table("{ { } } | ‖ Vert ‖ vert | langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉")
_SPACES = {",": " ", ";": " ", ":": " ", " ": " ", "!": "", "quad": " ", "qquad": " "}
_SWITCHES = dict.fromkeys(["rm", "bf", "it", "cal"], "")
_WORDS = _SYMBOLS | _FUNCTIONS | _DELIMITERS | _SPACES | _SWITCHES
_FONTS = {"mathrm", "mathbf", "mathit", "mathsf", "mathtt", "mathcal", "mathbb", "boldsymbol", "operatorname", "text"}
_ACCENTS = _table("hat \u0302 widehat \u0302 tilde \u0303 widetilde \u0303 bar \u0304 overline \u0305 dot \u0307")
_COMMANDS = [*_WORDS, *_FONTS, *_ACCENTS, "frac", "sqrt", "left", "right"]
_SCRIPTS = {
    "_": dict(zip("0123456789+-=()aeoxhklmnpstijruv", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ", strict=True)),
    "^": dict(zip("0123456789+-=()niTH*′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀᴴ*′", strict=True)),
}
_DOLLAR = re.compile(r"(?<!\\)\$")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_FORBIDDEN = re.compile(r"[^A-Za-z0-9 +\-=*/<>()\[\],.;:!?|~{}_^']|\^\^")  # in TeX, ^^5c spells a backslash
_NOT_WORDS = re.compile(r"\\(text|operatorname)(?![A-Za-z])(?! *\{[A-Za-z0-9 .,()-]+\})")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)


class Label(str):
    """A method's label. As a string it is readable plain text; `source` keeps the maths, for plots and LaTeX."""

    source: str

    def __new__(cls, source: str) -> Self:
        label = super().__new__(cls, plain_label(source))
        label.source = source
        return label

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.source,)

    @property
    def has_maths(self) -> bool:
        return any(is_maths for is_maths, _ in parts_of(self.source))

    @property
    def for_plots(self) -> str:
        """Matplotlib knows two commands only by their long names."""
        return "".join(
            "$" + re.sub(r"\\([lg]e)(?![A-Za-z])", r"\\\1q", part) + "$" if is_maths else part.replace("$", r"\$")
            for is_maths, part in parts_of(self.source)
        )

    def followed_by(self, text: str) -> "Label":
        return Label.of_parts([*parts_of(self.source), (False, text)])

    @staticmethod
    def of_parts(parts: list[tuple[bool, str]]) -> "Label":
        return Label("".join(f"${part}$" if is_maths else part.replace("$", r"\$") for is_maths, part in parts))


def as_label(text: str) -> Label:
    """A label as it is, and any other text, such as a name, with its dollar signs as dollar signs."""
    return text if isinstance(text, Label) else Label.of_parts([(False, text)])


def parts_of(source: str) -> Iterator[tuple[bool, str]]:
    """Each stretch of a label, and whether it is maths."""
    pieces = _DOLLAR.split(source)
    if len(pieces) % 2 == 0:
        if re.search(r"[\\^_{]", pieces[-1]):
            raise ValueError(r"a $ opens maths that no $ closes; write \$ for a dollar sign")
        pieces[-2:] = ["$".join(pieces[-2:])]
    for index, piece in enumerate(pieces):
        yield (True, piece) if index % 2 else (False, piece.replace(r"\$", "$"))


def plain_label(source: str) -> str:
    r"""`$\ell_1$-LMS` as `ℓ₁-LMS`. Raises a ValueError for a command or a sign that is not accepted."""
    return "".join(_plain_maths(part) if is_maths else part for is_maths, part in parts_of(source))


def latex_maths(maths: str) -> str:
    """With the two commonest commands that need a package replaced by ones that do not."""
    return "$" + re.sub(r"\\text(?![A-Za-z])", r"\\mbox", re.sub(r"\\operatorname\b", r"\\mathrm", maths)) + "$"


def latex_symbols() -> dict[str, str]:
    """For each mathematical character that plain text may hold, the maths that LaTeX needs in its place."""
    return {sign: f"$\\{name}$" for name, sign in _SYMBOLS.items() if not sign.isascii()} | {"−": "$-$"}


def drawable(source: str) -> str:
    """Raises a ValueError for a label whose maths could not be drawn."""
    if (label := Label(source)).has_maths:
        from matplotlib.mathtext import MathTextParser

        try:
            MathTextParser("path").parse(label.for_plots)
        except (ValueError, RecursionError) as error:
            cause = str(error).strip().splitlines()[-1].partition(": ")[2].partition(" (at char")[0]
            raise ValueError(
                f"cannot show the maths in {source}: {cause.strip() or 'it is nested too deeply'}"
            ) from None
    return source


def _plain_maths(maths: str) -> str:
    if cause := _fault_in(maths):
        raise ValueError(f"cannot show the maths ${maths}$: {cause}")
    # From the right, so that the arguments of a command are plain text by the time that it is reached.
    groups: list[list[str]] = [[]]
    for token in reversed(_TOKEN.findall(maths)):
        if token == "}":
            groups.append([])
        else:
            text = "".join(reversed(groups.pop())) if token == "{" and groups[1:] else _plain(token, groups[-1])
            groups[-1].append(text)
    return " ".join("".join(reversed(groups[-1])).split())


def _fault_in(maths: str) -> str | None:
    if unknown := [name for name in _COMMAND.findall(maths) if name not in _COMMANDS]:
        return f"\\{unknown[0]} is not a known command; {suggest(unknown[0], _COMMANDS)}"
    if sign := _FORBIDDEN.search(_COMMAND.sub(" ", maths)):
        return f"{sign[0]!r} cannot stand in maths; put it outside the dollar signs"
    if command := _NOT_WORDS.search(maths):
        return f"{command[0]} takes plain words in braces"
    return None if maths.strip() else "it is empty"


def _plain(token: str, following: list[str]) -> str:
    """A command takes its arguments from the end of `following`."""

    def argument() -> str:
        while following and following[-1] == " ":
            following.pop()
        return following.pop().strip() if following else ""

    name = token[1:]
    if token in _SCRIPTS:
        return _script(token, argument())
    if name == "frac":
        return f"{_bracketed(argument())}/{_bracketed(argument())}"
    if name == "sqrt":
        return f"√{_bracketed(argument())}"
    if name in _FONTS or name in _ACCENTS:
        return unicodedata.normalize("NFC", argument() + _ACCENTS.get(name, ""))
    if name in ("left", "right"):
        return argument().strip(".")
    return _WORDS[name] if name else {"~": " ", "'": "′"}.get(token, token)


def _script(sign: str, text: str) -> str:
    small = _SCRIPTS[sign]
    if all(letter in small for letter in text):
        return "".join(small[letter] for letter in text)
    return sign + _bracketed(text)


def _bracketed(text: str) -> str:
    return text if len(text) == 1 or text.isalnum() else f"({text})"
