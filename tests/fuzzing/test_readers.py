from hypothesis import given, settings
from hypothesis import strategies as st

from tests.checker.checking import steps
from tests.fuzzing import targets

QUICK = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def texts(parts):
    return st.lists(st.sampled_from([*parts, " ", " "]) | st.characters(), max_size=14).map("".join)


@QUICK
@given(texts(targets.FORMULA_PARTS))
def test_any_formula_is_read_and_printed_or_refused(text):
    assert all(plain and latex for plain, latex in targets.formula(text))


@QUICK
@given(texts(targets.MODEL_PARTS))
def test_any_model_is_read_or_refused(text):
    model = targets.model(text)
    assert model is None or set(model.factor_of) <= set(model.variables)


@QUICK
@given(texts(targets.DOCUMENT_PARTS))
def test_any_document_gives_formulas_that_lie_in_it(text):
    assert all(1 <= found.formula.source.place().line <= len(text) + 1 for found in targets.document(text))


FORMS = r"""A+B A-B (A)(B) \frac{A}{B} (A)^{B} \sqrt{A} \ln(A) (A)! |A| \binom{A}{B} P(A<B) E[A|Y=B] \sum_{i=1}^{A}B
\int_0^{A}B\,dx \frac{d}{dx}(A) A\pm(B)""".split()
SIDES = st.recursive(
    st.sampled_from(r"x p Y 0 1 2 0.35 \pi \infty P(Y=1) E[Y] x_i (1,2) g(x)".split()),
    lambda inner: st.builds(
        lambda form, a, b: form.replace("A", a).replace("B", b), st.sampled_from(FORMS), inner, inner
    ),
    max_leaves=3,
)
LINKS = st.builds("${} {} {}$".format, SIDES, st.sampled_from(["=", "=", r"\approx", "<", r"\propto", r"\sim"]), SIDES)


@settings(QUICK, max_examples=120)
@given(LINKS, st.sampled_from(["", "Y ~ Bernoulli(p)", "random Y"]))
def test_any_link_gets_a_verdict_without_a_fault(link, model):
    (step,) = steps(link, model, time_limit=2)
    assert "internal error" not in step.reason
