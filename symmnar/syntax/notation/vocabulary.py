"""The many spellings of each sign, letter and function."""

from symmnar.syntax.notation.tree import FUNCTIONS


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GREEK = words(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)

RELATIONS = _spellings({
    "=": "= ==",
    ":=": r":= =: \coloneqq \coloneq \eqqcolon \triangleq \equiv ≡ ≔ ≜",
    "approx": r"\approx \simeq \doteq \approxeq \cong \thickapprox ≈ ≃ ≅ ≐",
    "!=": r"\ne \neq ≠",
    "<": r"< \lt \ll ≪",
    ">": r"> \gt \gg ≫",
    "<=": r"<= \le \leq \leqslant \leqq ≤ ⩽",
    ">=": r">= \ge \geq \geqslant \geqq ≥ ⩾",
    "~": r"\sim ∼",
    "propto": r"\propto ∝",
    "indep": r"\perp \bot \indep \independent \Perp \ci ⊥ ⟂ ⫫",
    "in": r"\in ∈",
    "notin": r"\notin ∉",
})  # fmt: skip

SYMBOLS = _spellings({
    "+": "+",
    "-": "- − – ‐",
    "pm": r"\pm ±",
    "mp": r"\mp ∓",
    "*": r"* \times \cdot \ast \cdotp \centerdot \bullet × · ⋅ ∗ ∙",
    "/": r"/ \div \slash ÷ ∕ ⁄",
    "^": "^ **",
    "|": r"| \vert",
    "||": r"\| \Vert \parallel ‖ ∥",
    "hadamard": r"\odot ⊙",
    "kron": r"\otimes ⊗",
    "nabla": r"\nabla ∇",
    "given": r"\mid ∣",
    "and": r"\cap \land \wedge \& ∩ ∧",
    "or": r"\cup \lor \vee ∪ ∨",
    "not": r"\neg \lnot ¬",
    "%": r"% \%",
    "'": r"' \' \prime ′ ’",
    "_": r"_ \_",
    "...": r"... \dots \ldots \cdots \hdots \dotsm \dotsi \dotso \dotsc \dotsb \vdots \ddots … ⋯",
    "then": r"\implies \Rightarrow \Longrightarrow \iff \Leftrightarrow \Longleftrightarrow \therefore ⇒ ⟹ ⇔ ⟺ ∴ =>"
    r" \Leftarrow \impliedby \leftarrow \longleftarrow \gets \leftrightarrow \longleftrightarrow \leadsto ← ⇐ ↔",
    "to": r"\to \rightarrow \longrightarrow \mapsto -> → ⟶",
    "forall": r"\forall ∀ \because ∵",
    "oo": r"\infty ∞",
    "sum": r"\sum ∑",
    "product": r"\prod ∏",
    "union": r"\bigcup ⋃",
    "intersection": r"\bigcap ⋂",
    "integral": r"\int ∫",
    "limit": r"\lim",
    "partial": r"\partial ∂",
    "sqrt": r"\sqrt √",
    "frac": r"\frac \tfrac \dfrac \cfrac \nicefrac \sfrac",
    "binom": r"\binom \tbinom \dbinom",
    "top": r"\top \intercal ⊤",
    "degree": r"\circ \degree °",
    ":": r": \colon",
})  # fmt: skip

OPENING = _spellings({"(": "(", "[": r"[ \lbrack", "{": "{", "set": r"\{ \lbrace", "abs": r"\lvert"}) | _spellings(
    {"floor": r"\lfloor ⌊", "ceil": r"\lceil ⌈", "angle": r"\langle ⟨"}
)
CLOSING = _spellings({")": ")", "]": r"] \rbrack", "}": "}", "set": r"\} \rbrace", "abs": r"\rvert"}) | _spellings(
    {"floor": r"\rfloor ⌋", "ceil": r"\rceil ⌉", "angle": r"\rangle ⟩"}
)

ACCENTS = _spellings({
    "bar": r"\bar \overline",
    "hat": r"\hat \widehat",
    "tilde": r"\tilde \widetilde",
    "dot": r"\dot",
    "bf": r"\mathbf \boldsymbol \bm \pmb",
    "arrow": r"\vec",  # scanned as bold type, but one arrow over several letters makes one name
    "cal": r"\mathcal \mathscr",
    "bb": r"\mathbb \mathbbm \mathds",
})  # fmt: skip
MARKS = frozenset({*ACCENTS.values(), "prime", "star", "plus", "minus", "inv", "sup", "row"}) - {"arrow"}

# What writers define these macros to be, for a document that comes without its definitions.
USUAL_MACROS = _spellings({
    r"\mathbb{E}": r"\E \EE \Ex",
    r"\mathbb{P}": r"\PP",
    r"\mathbb{R}": r"\R \RR \Reals",
    r"\mathrm{KL}": r"\KL",
    r"\mathrm{diag}": r"\diag",
    r"\mathrm{d}": r"\d \dd \dif \diff \ud \rmd",
    "c": r"\complement",
}) | {rf"\d{letter}": f"d{letter}" for letter in "stuxyz"}  # fmt: skip

FUNCTION_WORDS = {name: name for name in FUNCTIONS} | _spellings({
    "log": "ln",
    "trace": "tr Tr",
    "sign": "sgn",
    "binom": "binomial choose",
    "expit": "logistic sigmoid plogis",
    "Phi": "pnorm",
    "qnorm": "probit",
    "arctan": "atan",
    "arcsin": "asin",
    "arccos": "acos",
    "ceil": "ceiling",
})  # fmt: skip
# These are functions only before a bracket, and only if the model has no such name.
NAME_OR_FUNCTION = words("phi Phi Gamma Beta zeta root sign choose")

MOMENTS = _spellings({
    "E": "E E_bb E_bf",
    "Var": "Var var VAR V_bb",
    "SD": "SD sd std Std",
    "Cov": "Cov cov",
    "Corr": "Corr corr Cor cor",
})  # fmt: skip
PROBABILITY = words("P Pr Prob P_bb P_bf")
PLAIN_OPERATORS = {"sum": "sum", "prod": "product", "int": "integral", "lim": "limit"}
EXTREMES = {"max": "max", "min": "min", "sup": "max", "inf": "min"}
CONNECTIVES = {"and": "and", "or": "or", "not": "not", "given": "given"}

# Prose that ends one statement of a formula. After a qualifier come the conditions of the statement before it.
QUALIFIERS = words("where if for with when provided given assuming unless since because as whenever subject such")
LINKING_WORDS = QUALIFIERS | words("and or so then thus hence therefore but by while whereas which implies vs versus")
