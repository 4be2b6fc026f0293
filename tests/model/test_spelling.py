import pytest

from symmnar.errors import InputError, Place
from symmnar.model import check_question, read_model, read_question, read_settings
from symmnar.syntax.source import Excerpt

BASE = "covariate X, age, t\nY ~ Bernoulli(p)\nY2 ~ Normal(Y, 1)\ne1 ~ Normal(0, 1)\n"


@pytest.mark.parametrize(
    ("line", "at", "offer"),
    [
        ("R ~ Bernoulli(expit(a + bY))", "bY", "`b Y` or `b*Y` for the product, or b_Y for a name"),
        ("R ~ Bernoulli(expit(a + b1Y2))", "b1Y2", "`b1 Y2`"),
        ("R ~ Normal(betaX, 1)", "betaX", "`beta X`"),
        ("R ~ Normal(slopeX, 1)", "slopeX", "`slope X`"),
        ("R ~ Normal(a + Yb, 1)", "Yb", "`Y b`"),
        ("R ~ Normal(a + c XY, 1)", "XY", "`X Y`"),
        ("R ~ Normal(a X + c Y + bXY, 1)", "bXY", "`b X Y`"),
        ("R ~ Normal(0.5bY, 1)", "bY", "`b Y`"),
        ("R ~ Normal(bX + c X^2, 1)", "bX", "`b X`"),
        ("R ~ Normal(a + b1age, 1)", "b1age", "`b1 age`"),
        ("R ~ Poisson(lambdat)", "lambdat", "`lambda t`"),
        ("R ~ Normal(logX, 1)", "logX", "`log(X)`"),
        ("P(R=1 | Y=y) = expit(a + by)", "by", "`b y`"),
        ("P(R=1 | Y) = bY", "bY", "`b Y`"),
        ("Z = bY", "bY", "`b Y`"),
        ("let g(y) = a + by", "by", "`b y`"),
        ("known E[XY] = 1", "XY", "`X Y`"),
        ("for k in 2..2: R[k] ~ Normal(bY[k], 1)", "bY", "`b Y2`"),
        ("R ~ Bernoulli(expit(a + by))", "by", "`b Y`"),
        ("R ~ Normal(a + cage, 1)", "cage", "`c age`"),
        ("R ~ Normal(a + b1e1, 1)", "1e1", "`b1 e1` or `b*1e1`"),
        ("R ~ Normal(exp2, 1)", "exp2", "exp(2)"),
        ("R ~ Normal(0.5e1, 1)", "0.5e1", "`0.5 e1` or 5"),
        ("R ~ Normal(2e-1, 1)\ne ~ Normal(0, 1)", "2e-1", "`2 e - 1` or 0.2"),
        ("R ~ Bernoulli(expitt(a + b Y))", "expitt", "did you mean expit?"),
        ("R ~ Bernoulli(inv_logit(a + b Y))", "inv_logit", "did you mean expit?"),
        ("R ~ Normal(Exp(1 - X), 1)", "Exp", "did you mean exp?"),
        ("R ~ Normal(Log (Y2), 1)", "Log", "did you mean log?"),
        (r"R \sim N(\operatorname{softplus}\left(a + b X\right), 1)", r"\operatorname", "unknown function softplus"),
        ("R ~ Bernoulli(f(Y))", "f(", "unknown function f"),
        ("P(R=1 | Y2) = 1 - f(Y2)", "f(", "unknown function f"),
        ("R ~ Normal(m(X), 1)", "m(", "`m*(...)`"),
        ("R ~ Bernoulli(g(a + b X))", "g(", "unknown function g"),
        ("R ~ Normal(log1p(X), 1)", "log1p", "unknown function log1p"),
        ("R ~ Uniform(min1, max2)", "min1", "min(1)"),
        ("R ~ Normal(b Age, 1)", "Age", "letter case; write age"),
        ("R ~ Normal(b a_ge, 1)", "a_ge", "an underscore; write age"),
    ],
)
def test_a_doubtful_spelling_in_a_model_is_refused_where_it_stands(line, at, offer):
    with pytest.raises(InputError) as error:
        read_model(BASE + line)
    assert offer in error.value.cause
    assert error.value.place == Place("<model>", 5, line.index(at) + 1)


@pytest.mark.parametrize(
    ("lines", "parameters"),
    [
        ("Z ~ Normal(muZ, sigmaZ^2)\nR ~ Normal(muZ, 1)", "muZ sigmaZ"),
        ("R ~ Normal(aR + bX X + bXY X Y + bXR X, 1)", "aR bX bXY bXR"),
        ("R ~ Normal(b (X - muX) / sdX, 1)", "b muX sdX"),
        ("R ~ Normal(br + by Y + cage age, 1)", "br by cage"),
        ("R = 1[Y2 > cY2]", "cY2"),
        ("R | Y=1 ~ Bernoulli(qY)\nR | Y=0 ~ Bernoulli(q)", "qY q"),
        ("Z ~ Bernoulli(pR)\nR ~ Normal(Z, 1)", "pR"),
        ("R ~ Normal(bY, 1)\nbY > 0", "bY"),
        ("R ~ Normal(beta_Y + Xbar + Y0 + b_Y1, 1)", "beta_Y Xbar Y0 b_Y1"),
        (
            "R ~ Normal(rate + wage + mu + sd + shift, 1)\ne ~ N(0, 1)\nu ~ N(0, 1)\nd ~ N(0, 1)",
            "rate wage mu sd shift",
        ),
        ("R ~ Normal(OR + RR, 1)\nZ ~ Normal(RR, 1)", "OR RR"),
        ("R ~ Normal(b(1 - p) + beta(X - 3) + slope(X - c) + cost(1 + X) + b1(X), 1)", "b beta slope c cost b1"),
        ("R ~ Normal(uplift(X - 3) + keep(1 - p) + wobble (a + X) + h(1 - p), 1)", "uplift keep wobble a h"),
        ("R ~ Normal(spread(a + b X), spread)", "spread a b"),
        ("R ~ Normal(p^k(1 - p)^n(2 + X), 1)", "k n"),
        ("R ~ Normal(1e-6 + 2e-06 + 2e3 + sqrt2 + log10(t), 1)\ne ~ Normal(0, 1)", ""),
        ("G in {aX, bX}\nP(G = aX) = q", "q"),
    ],
)
def test_honest_names_are_kept(lines, parameters):
    assert set(read_model(BASE + lines).parameters) == {"p", *parameters.split()}


@pytest.mark.parametrize("name", ["exp2", "log10", "min1", "sd1", "gamma1", "log_dose", "max_age2", "exp", "sum_x"])
@pytest.mark.parametrize(
    "declaration", ["covariate W, {}", "{} ~ Normal(0, 1)", "P({}=1) = 0.5", "{0} in {{0, 1}}\nP({0}=0) = 0.5"]
)
def test_a_declared_name_is_never_a_function(name, declaration):
    model = read_model(f"Y ~ Normal(a + b {name} + {name}(1 + c), 1)\n" + declaration.format(name))
    assert (model.factor_of["Y"].parents, model.parameters) == ((name,), ("a", "b", "c"))


MODEL = read_model("covariate Age\nX ~ Binomial(n, p)\nT ~ Exponential(rate)\ne1 ~ N(Age, 1)\nlet g(x) = x^2")


@pytest.mark.parametrize(
    ("question", "at", "offer"),
    [
        ("1 + kurtosys(T)", "kurt", "unknown function kurtosys"),
        ("E[skew(T - 1)]", "skew", "unknown function skew"),
        ("Variance(X)", "Var", "did you mean Var?"),
        ("mean(X | T > 1)", "mean", "did you mean E?"),
        ("D(X)", "D", "unknown function D"),
        ("gamma(n + 1)", "gamma", "did you mean Gamma?"),
        ("Var(X) - np(1 - p)", "np", "`n*p*(...)`"),
        ("E[X] - np", "np", "`n p`"),
        ("E[exp(tX)]", "tX", "`t X`"),
        ("E[XT]", "XT", "`X T`"),
        ("E[T | X=x] - bx", "bx", "`b x`"),
        ("E[3e1]", "3e1", "`3 e1` or 30"),
        ("d^2/dt^2 P(T < t)", "d^2", r"`\frac{d^2}{dt^2}`"),
        ("E[age X]", "age", "write Age"),
    ],
)
def test_a_doubtful_spelling_in_a_question_is_refused_where_it_stands(question, at, offer):
    with pytest.raises(InputError) as error:
        read_question(MODEL, question)
    assert offer in error.value.cause
    assert error.value.place == Place("<expression>", 1, question.index(at) + 1)


def test_clear_questions_are_read():
    for question in ("n(1 - p)", "E[c(X - 1)] + rate(2)", "P(T > tT)", "E[g(X)]", "d/dt(P(T < t))", "E[e1 | Age=age]"):
        assert read_question(MODEL, question)


def test_the_value_of_a_setting_is_a_question_too():
    assert read_settings(MODEL, ["n=3e1"])["n"].value == 30
    with pytest.raises(InputError, match="did you mean expit"):
        read_settings(MODEL, ["p=expitt(1)"])


def test_a_question_in_a_document():
    def check(text):
        check_question(MODEL, Excerpt.verbatim(text, Place("notes.md", 7, 2)))

    for clear in ("E[bX]", "np(1-p)", "aVar(X)", "abE(X)", r"\exp(1) + rate(1-p)", "npq(1-p)"):
        check(clear)
    for doubtful, cause in (("E[expitt(a + bX)]", "7:4: unknown function expitt"), ("E[2e1]", "7:4: 2e1 reads")):
        with pytest.raises(InputError, match=cause):
            check(doubtful)
