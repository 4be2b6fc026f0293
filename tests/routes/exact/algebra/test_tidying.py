from symmnar.routes.exact.algebra import AtLeast, symbol, tidy


def test_a_formula_with_no_value_on_one_interval_keeps_its_value_on_the_others():
    a, y = symbol("a"), symbol("y")
    ratio = (AtLeast(y) - a * y * AtLeast(y)) / (a * AtLeast(y))
    assert tidy(ratio).subs({a: 1, y: 3}) == -2
