"""Labels that hold TeX maths between dollar signs, and their forms as plain text and as LaTeX.

Only commands that both matplotlib and LaTeX know are accepted. So a label that passes here draws and compiles, and
cannot make LaTeX read or write a file.
"""

import re
import unicodedata
from collections import deque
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
_COMPOSITE = {"sum", "prod", "int", "ldots", "dots", "cdots", "notin"}  # in LaTeX, each is several tokens
_FUNCTIONS = {name: name for name in "log ln lg exp min max arg sin cos tan tanh det lim inf sup".split()}  # noqa: SIM905
_DELIMITERS = _table("{ { } } | ‖ Vert ‖ vert | langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉")
_SPACES = {",": " ", ";": " ", ":": " ", " ": " ", "!": "", "quad": " ", "qquad": " "}
_SWITCHES = {"rm": "", "bf": "", "it": "", "cal": ""}
_WORDS = _SYMBOLS | _FUNCTIONS | _DELIMITERS | _SPACES
_FONTS = {"mathrm", "mathbf", "mathit", "mathsf", "mathtt", "mathcal", "mathbb", "boldsymbol", "operatorname", "text"}
_ACCENTS = _table("hat \u0302 widehat \u0302 tilde \u0303 widetilde \u0303 bar \u0304 overline \u0305 dot \u0307")
_COMMANDS = [*_WORDS, *_SWITCHES, *_FONTS, *_ACCENTS, "frac", "sqrt", "left", "right"]
_SCRIPTS = {
    "_": dict(zip("0123456789+-=()aeoxhklmnpstijruv", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ", strict=True)),
    "^": dict(zip("0123456789+-=()niTH*′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀᴴ*′", strict=True)),
}
_DOLLAR = re.compile(r"(?<!\\)\$")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_CHARACTER = re.compile(r"[A-Za-z0-9 +\-=*/<>()\[\],.;:!?|]")
_DEEPEST = 6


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
    r"""`$\ell_1$-LMS` as `ℓ₁-LMS`. Raises a ValueError for maths that could not be drawn."""
    return "".join(_plain_maths(part) if is_maths else part for is_maths, part in parts_of(source))


def latex_maths(maths: str) -> str:
    """With the two commonest commands that need a package replaced by ones that do not."""
    return "$" + re.sub(r"\\text(?![A-Za-z])", r"\\mbox", re.sub(r"\\operatorname\b", r"\\mathrm", maths)) + "$"


def latex_symbols() -> dict[str, str]:
    """For each mathematical character that plain text may hold, the maths that LaTeX needs in its place."""
    return {sign: f"$\\{name}$" for name, sign in _SYMBOLS.items() if not sign.isascii()} | {"−": "$-$"}


def _plain_maths(maths: str) -> str:
    try:
        if not maths.strip():
            raise ValueError("it is empty")
        return " ".join(_sequence(deque(_TOKEN.findall(maths)), None, 0).split())
    except ValueError as error:
        raise ValueError(f"cannot show the maths ${maths}$: {error}") from None


def _sequence(tokens: deque[str], closer: str | None, depth: int) -> str:
    """The text of the tokens up to `closer`."""
    if depth > _DEEPEST:
        raise ValueError("it is nested too deeply")
    text, scripts = "", ""
    while tokens:
        token = tokens.popleft()
        if token == closer:
            return text
        if token in ("_", "^", "'"):
            if token in scripts.replace("'", "") or (token == "'" and "^" in scripts):
                raise ValueError(f"a second {token} needs braces")
            scripts += token
            text += "′" if token == "'" else _script(token, _argument(tokens, token, depth))
        else:
            scripts = scripts if token == " " else ""
            text += _atom(token, tokens, depth)
    if closer:
        raise ValueError(f"a {closer} is missing")
    return text


def _atom(token: str, tokens: deque[str], depth: int) -> str:
    if token == "{":
        return _sequence(tokens, "}", depth + 1)
    if _CHARACTER.fullmatch(token) or token == "~":
        return token.replace("~", " ")
    if token in ("}", r"\right"):
        raise ValueError(f"a {token} closes nothing")
    if not token.startswith("\\"):
        raise ValueError(f"{token!r} cannot stand in maths; put it outside the dollar signs")
    name = token[1:]
    if name in _WORDS or name in _SWITCHES:
        return _WORDS.get(name, "")
    if name == "left":
        return _delimiter(tokens) + _sequence(tokens, r"\right", depth + 1) + _delimiter(tokens)
    if name not in _COMMANDS:
        raise ValueError(f"{token} is not a known command; {suggest(name, _COMMANDS)}")
    argument = _argument(tokens, token, depth, braced=name not in _ACCENTS or name == "overline")
    if name == "frac":
        return f"{_bracketed(argument)}/{_bracketed(_argument(tokens, token, depth, braced=True))}"
    if name in _ACCENTS:
        return unicodedata.normalize("NFC", argument + _ACCENTS[name])
    return f"√{_bracketed(argument)}" if name == "sqrt" else argument


def _argument(tokens: deque[str], command: str, depth: int, braced: bool = False) -> str:
    token = _next(tokens)
    if command in (r"\text", r"\operatorname") and not re.match(r"[A-Za-z0-9 .,()-]+}", "".join(tokens)):
        raise ValueError(f"{command} takes plain words in braces")
    single = token.isalnum() or token[1:] in _SYMBOLS.keys() - _COMPOSITE or token in ("*", "+", "-")
    font = command in _SCRIPTS and token[1:] in _FONTS - {"operatorname"}
    fits = token == "{" or (not braced and (single or font))
    argument = _atom(token, tokens, depth).strip() if fits else ""
    if not argument:
        raise ValueError(f"{command} needs something after it, in braces")
    return argument


def _delimiter(tokens: deque[str]) -> str:
    token = _next(tokens)
    if token not in list("()[]|.") and token[1:] not in _DELIMITERS:
        raise ValueError(r"\left and \right each need a bracket after them")
    return _DELIMITERS.get(token[1:], token.strip("."))


def _next(tokens: deque[str]) -> str:
    while tokens and tokens[0] == " ":
        tokens.popleft()
    return tokens.popleft() if tokens else ""


def _script(sign: str, text: str) -> str:
    small = _SCRIPTS[sign]
    if all(letter in small for letter in text):
        return "".join(small[letter] for letter in text)
    return sign + _bracketed(text)


def _bracketed(text: str) -> str:
    return text if len(text) == 1 or text.isalnum() else f"({text})"
