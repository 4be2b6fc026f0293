"""How each language writes a function, and the helpers that it lacks."""

import keyword
from collections.abc import Mapping
from dataclasses import dataclass

# By the name of the SymPy function: in NumPy, and in R. `{all}` stands for every argument.
_CALLS = {
    **{name: (f"np.{name}({{0}})", f"{name}({{0}})") for name in ("exp", "expm1", "log", "log1p", "sqrt", "floor")},
    **{name: (f"np.{name}({{0}})", f"{name}({{0}})") for name in ("sign", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": (f"np.arc{name}({{0}})", f"a{name}({{0}})") for name in ("sin", "cos", "tan", "sinh")},
    **{name: (f"{name}({{all}})",) * 2 for name in ("largest", "logsumexp", "integrate_line", "add_up")},
    "ceiling": ("np.ceil({0})", "ceiling({0})"),
    "Abs": ("np.abs({0})", "abs({0})"),
    "Max": ("np.maximum({0}, {1})", "pmax({0}, {1})"),
    "Min": ("np.minimum({0}, {1})", "pmin({0}, {1})"),
    "where": ("np.where({all})", "where({all})"),
    "xlogy": ("special.xlogy({all})", "xlogy({all})"),
    "xlog1py": ("special.xlog1py({all})", "xlog1py({all})"),
    "Phi": ("special.ndtr({0})", "pnorm({0})"),
    "log_Phi": ("special.log_ndtr({0})", "pnorm({0}, log.p = TRUE)"),
    "expit": ("special.expit({0})", "plogis({0})"),
    "log_expit": ("special.log_expit({0})", "plogis({0}, log.p = TRUE)"),
    "erf": ("special.erf({0})", "(sign({0}) * pgamma(({0})^2, 0.5))"),
    "erfc": ("special.erfc({0})", "(2 * pnorm(-sqrt(2) * ({0})))"),
    "qnorm": ("special.ndtri({0})", "qnorm({0})"),
    "qt": ("special.stdtrit({1}, {0})", "qt({0}, {1})"),
    "qchisq": ("(2 * special.gammaincinv(({1}) / 2, {0}))", "qchisq({0}, {1})"),
    "gamma": ("special.gamma({0})", "gamma({0})"),
    **dict.fromkeys(("log_gamma", "loggamma"), ("special.gammaln({0})", "lgamma({0})")),
    "polygamma": ("special.polygamma({0}, {1})", "psigamma({1}, {0})"),
    "harmonic": ("(special.digamma({0} + 1) + np.euler_gamma)", "(digamma({0} + 1) - digamma(1))"),
    "factorial": ("special.gamma({0} + 1)", "factorial({0})"),
    "binomial": ("special.binom({all})", "choose({all})"),
    "log_binomial": ("log_choose({all})", "lchoose({all})"),
    "beta": ("special.beta({all})", "beta({all})"),
    "log_beta": ("special.betaln({all})", "lbeta({all})"),
    "gamma_head": ("special.gammainc({all})", "pgamma({1}, {0})"),
    "log_gamma_head": ("log_gammainc({all})", "pgamma({1}, {0}, log.p = TRUE)"),
    "gamma_tail": ("special.gammaincc({all})", "pgamma({1}, {0}, lower.tail = FALSE)"),
    "log_gamma_tail": ("log_gammaincc({all})", "pgamma({1}, {0}, lower.tail = FALSE, log.p = TRUE)"),
    "betainc": ("special.betainc({all})", "pbeta({2}, {0}, {1})"),
    "log_betainc": ("log_betainc({all})", "pbeta({2}, {0}, {1}, log.p = TRUE)"),
}

# A helper comes after those that it uses.
_NUMPY_HELPERS = {
    "largest": '''
def largest(*logs):
    """Never -inf, so that it can be subtracted."""
    return np.max(np.broadcast_arrays(*logs, -1e300), axis=0)
''',
    "logsumexp": """
def logsumexp(*logs):
    return special.logsumexp(np.broadcast_arrays(*logs), axis=0)
""",
    "log_choose": """
def log_choose(n, k):
    return -np.log1p(n) - special.betaln(n - k + 1, k + 1)
""",
    "log_gammainc": """
def log_gammainc(a, x):
    plain = special.gammainc(a, x)
    series = special.hyp1f1(1, a + 1, np.minimum(x, a))
    return np.where(plain > 1e-290, np.log(plain), special.xlogy(a, x) - x - special.gammaln(a + 1) + np.log(series))
""",
    "log_gammaincc": """
def log_gammaincc(a, x):
    plain, fraction = special.gammaincc(a, x), 0
    for k in range(60, 0, -1):  # Legendre's continued fraction, for the far tail
        fraction = k * (k - a) / (x - a + 2 * k + 1 - fraction)
    tail = special.xlogy(a, x) - x - special.gammaln(a) - np.log(x - a + 1 - fraction)
    return np.where(plain > 1e-290, np.log(plain), tail)
""",
    "log_betainc": """
def log_betainc(a, b, x):
    plain, series = special.betainc(a, b, x), special.hyp2f1(a + b, 1, a + 1, x) / a
    tail = special.xlogy(a, x) + special.xlog1py(b, -x) - special.betaln(a, b) + np.log(series)
    return np.where(plain > 1e-290, np.log(plain), tail)
""",
    "rescaled": '''
def rescaled(x, size, log):
    """The values size * exp(log) at x, each divided by exp(top), and top. What is out of range counts as zero."""
    size, log, _ = np.broadcast_arrays(size, log, x)
    counts = np.isfinite(size) & (size != 0) & (log > -np.inf)
    top = np.max(log, where=counts, initial=-1e300)
    return np.where(counts, size * np.exp(log - top), 0), top
''',
    "NODES": """
def clenshaw_curtis(n):
    k = np.arange(n + 1)
    moments = [0 if j % 2 else 1 / (1 - j * j) for j in k]
    return (1 - np.cos(k * np.pi / n)) / 2, np.linalg.solve(np.cos(np.outer(k, k) * np.pi / n), moments)


(NODES, FINE), (_, COARSE) = clenshaw_curtis(32), clenshaw_curtis(16)
""",
    "integrate_line": '''
@np.vectorize(otypes=[float, float])
def integrate_line(integrand, *arguments):
    """The integral over the real line, as (size, log). Panels are halved until two rules agree on each.

    Values are compared with the largest so far, so the halving climbs to a peak however distant or narrow.
    """
    if np.isnan(arguments).any():
        return np.nan, np.nan
    edges = np.sinh(np.linspace(-20, 20, 41))
    for _ in range(80):
        widths = np.diff(edges)
        z = edges[:-1, None] + widths[:, None] * NODES
        values, top = rescaled(z, *integrand(z, *arguments))
        fine, coarse = widths * (values @ FINE), widths * (values[:, ::2] @ COARSE)
        rough = np.abs(fine - coarse) > (1e-11 + 1e-15 * abs(top)) * np.abs(fine).sum()
        if not rough.any():
            return fine.sum(), top
        if len(edges) > 4000:
            break
        edges = np.sort(np.concatenate([edges, edges[:-1][rough] + widths[rough] / 2]))
    return np.nan, np.nan
''',
    "add_up": '''
@np.vectorize(otypes=[float, float])
def add_up(term, first, last, *arguments):
    """The sum from first to last, as (size, log). It stops once the terms have died away."""
    if np.isnan([first, last, *arguments]).any():
        return np.nan, np.nan
    for power in range(6, 24):
        j = first + np.arange(min(2**power, last - first + 1))
        values, top = rescaled(j, *term(j, *arguments))
        late, total = np.abs(values[len(j) // 2 :]).sum(), np.abs(values).sum()
        if len(j) < 2**power or late < 1e-16 * total or (total == 0 and last == np.inf):
            return values.sum(), top
    return np.nan, np.nan
''',
}

_R_HELPERS = {
    "where": """
# Unlike ifelse, it recycles the test too.
where <- function(test, yes, no) ifelse(rep_len(test, max(length(test), length(yes), length(no))), yes, no)
""",
    "xlogy": """
xlogy <- function(x, y) where(x == 0, 0, x * log(y))
""",
    "xlog1py": """
xlog1py <- function(x, y) where(x == 0, 0, x * log1p(y))
""",
    "largest": """
# Never -Inf, so that it can be subtracted.
largest <- function(...) pmax(..., -1e300)
""",
    "logsumexp": """
logsumexp <- function(...) {
  top <- largest(...)
  top + log(Reduce(`+`, lapply(list(...), function(term) exp(term - top))))
}
""",
    "rescaled": """
# The values size * exp(log) at x, each divided by exp(top), and top. What is out of range counts as zero.
rescaled <- function(x, parts) {
  size <- rep_len(parts$size, length(x))
  logs <- rep_len(parts$log, length(x))
  counts <- is.finite(size) & size != 0 & !is.na(logs) & logs > -Inf
  top <- max(logs[counts], -1e300)
  list(values = ifelse(counts, size * exp(logs - top), 0), top = top)
}
""",
    "each_element": """
each_element <- function(rule, f, ...) {
  found <- mapply(function(f, ...) if (anyNA(c(...))) c(NA, NA) else rule(f, ...), list(f), ...)
  list(size = found[1, ], log = found[2, ])
}
""",
    "NODES": """
clenshaw_curtis <- function(n) {
  k <- 0:n
  solve(cos(outer(k, k) * pi / n), ifelse(k %% 2 == 1, 0, 1 / (1 - k^2)))
}
NODES <- (1 - cos(0:32 * pi / 32)) / 2
FINE <- clenshaw_curtis(32)
COARSE <- clenshaw_curtis(16)
""",
    "integrate_line": """
# The integral over the real line, as (size, log). Panels are halved until two rules agree on each.
# Values are compared with the largest so far, so the halving climbs to a peak however distant or narrow.
integrate_line <- function(...) each_element(function(integrand, ...) {
  edges <- sinh(-20:20)
  for (pass in 1:80) {
    widths <- diff(edges)
    z <- as.vector(head(edges, -1) + outer(widths, NODES))
    found <- rescaled(z, integrand(z, ...))
    values <- matrix(found$values, length(widths))
    fine <- widths * drop(values %*% FINE)
    coarse <- widths * drop(values[, seq(1, 33, 2)] %*% COARSE)
    rough <- abs(fine - coarse) > (1e-11 + 1e-15 * abs(found$top)) * sum(abs(fine))
    if (anyNA(rough) || length(edges) > 4000) break
    if (!any(rough)) return(c(sum(fine), found$top))
    edges <- sort(c(edges, (head(edges, -1) + widths / 2)[rough]))
  }
  c(NaN, NaN)
}, ...)
""",
    "add_up": """
# The sum from first to last, as (size, log). It stops once the terms have died away.
add_up <- function(...) each_element(function(term, first, last, ...) {
  for (count in 2^(6:23)) {
    j <- first + seq_len(max(min(count, last - first + 1), 0)) - 1
    found <- rescaled(j, term(j, ...))
    late <- sum(abs(tail(found$values, count / 2)))
    total <- sum(abs(found$values))
    is_done <- length(j) < count || late < 1e-16 * total || (total == 0 && last == Inf)
    if (is_done) return(c(sum(found$values), found$top))
  }
  c(NaN, NaN)
}, ...)
""",
}


@dataclass(frozen=True)
class Language:
    """The strings are templates for `str.format`. A `quiet` routine may compute what it then discards."""

    calls: Mapping[str, str]
    helpers: Mapping[str, str]
    reserved: frozenset[str]
    imports: Mapping[str, str]  # by the text that shows one is needed
    constants: Mapping[str, str]
    power: str
    indent: str
    gap: str
    step: str
    pair_step: str
    convert: tuple[str, str] | None  # an argument to an array: of labels, and of numbers
    result: str
    pair_result: str
    routine: str
    quiet_routine: str


NUMPY = Language(
    calls={name: both[0] for name, both in _CALLS.items()},
    helpers=_NUMPY_HELPERS,
    reserved=frozenset({*keyword.kwlist, *_NUMPY_HELPERS, "np", "special"}),
    imports={"np.": "import numpy as np", "special.": "from scipy import special"},
    constants={"pi": "np.pi", "E": "np.e", "oo": "np.inf", "EulerGamma": "np.euler_gamma"},
    power="**",
    indent="    ",
    gap="\n\n\n",
    step="{0} = {1}",
    pair_step="{0}, {1} = {2}",
    convert=("{0} = np.asarray({0})", "{0} = np.asarray({0}, np.float64)"),
    result="return {0}",
    pair_result="return {0}, {1}",
    routine="def {name}({arguments}):\n{body}",
    quiet_routine='@np.errstate(all="ignore")\ndef {name}({arguments}):\n{body}',
)

_R_WORDS = "if else repeat while function for next break in TRUE FALSE NULL Inf NaN NA"
R = Language(
    calls={name: both[1] for name, both in _CALLS.items()},
    helpers=_R_HELPERS,
    reserved=frozenset({*_R_WORDS.split(), *(f"NA_{kind}_" for kind in ("integer", "real", "character", "complex"))}),
    imports={},
    constants={"pi": "base::pi", "E": "exp(1)", "oo": "Inf", "EulerGamma": "(-digamma(1))"},
    power="^",
    indent="  ",
    gap="\n\n",
    step="{0} <- {1}",
    pair_step="{0} <- {2}; {1} <- {0}$log; {0} <- {0}$size",
    convert=None,
    result="{0}",
    pair_result="list(size = {0}, log = {1})",
    routine="{name} <- function({arguments}) {{\n{body}\n}}",
    quiet_routine="{name} <- function({arguments}) suppressWarnings({{\n{body}\n}})",
)
