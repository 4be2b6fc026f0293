"""Worked arithmetic: chains that reduce an expression, carried roundings, and statements that are not asserted."""

import ast
import copy
import math
import random
from dataclasses import replace
from fractions import Fraction

from benchmarks.soundness.claims import Saying, about_number, slip
from benchmarks.soundness.documents.pages import inline
from benchmarks.soundness.documents.passages import Passage
from benchmarks.soundness.formulas import parse, value
from benchmarks.soundness.generated import expression
from benchmarks.soundness.spelling import Speller, Typesetter, number_text

_REMARKS = [r" \quad (\text{see above})", r" \quad \text{(check this)}", r" \qquad (2)", r" \quad (n = 40)"]
_LABELS = [r"\text{Chance of drawing a } {}", r"\text{Total for group } {}", r"\text{Score in round } {}"]
_DENIALS = [
    ("It is not true that", ""),
    ("It is false that", ""),
    ("It is not the case that", ""),
    ("A common mistake is to write", ""),
    ("We cannot conclude that", ""),
    ("Never write", ""),
    ("The claim", " is false"),
    ("The equation", " does not hold"),
    ("One might think that", ", but this is wrong"),
    ("Suppose, for a contradiction, that", ""),
    ("That would give", ", which is absurd"),
    ("Decide whether", ""),
]
_MODULI = [
    ("", r" \pmod{{{}}}", ""),
    ("", r" \quad (\text{{mod }} {})", ""),
    ("", r" \; (\mathrm{{mod}}\ {})", ""),
    ("", r" \mod {}", ""),
    ("", "", " modulo {}"),
    ("", "", " (mod {})"),
    ("Working modulo {},", "", ""),
    (r"In $\mathbb{{Z}}_{{{}}}$ we have", "", ""),
]


def _is_number(node: ast.expr) -> bool:
    return ast.dump(node) == ast.dump(parse(number_text(value(node, {})))) or isinstance(node, ast.Constant)


def _is_decimal(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def _reduced(node: ast.expr) -> ast.expr:
    """Each operation on plain numbers is replaced by its result."""
    match node:
        case ast.BinOp(left, sign, right) if not (_is_number(left) and _is_number(right)):
            return ast.BinOp(_reduced(left), sign, _reduced(right))
        case ast.UnaryOp(sign, operand) if not _is_number(operand):
            return ast.UnaryOp(sign, _reduced(operand))
        case ast.Call(function, arguments) if not all(map(_is_number, arguments)):
            return ast.Call(function, [*map(_reduced, arguments)], [])
    return node if _is_number(node) else parse(number_text(value(node, {})))


def worked_out(formula: ast.expr, spell: Speller, rng: random.Random, most: int = 5) -> list[Saying]:
    """The links that take a formula to its value. At most one is a slip, and the work after it is right."""
    sayings: list[Saying] = []
    slip_at = rng.choice([0, 0, 1, 1, 2, None, None, None, None, None])
    while not _is_number(formula) and len(sayings) < most:
        formula = _reduced(formula)
        slipped = slip(copy.deepcopy(formula), {}, rng) if len(sayings) == slip_at else None
        formula = slipped or formula
        sayings.append((f"= {spell(formula)}", "false" if slipped else "true"))
    endings = list(about_number(value(formula, {}), rng))
    # A rounding may stand on either side, so 49.4 = 49.3999 is no slip.
    if _is_decimal(formula) or any(truth == "false" for _, truth in sayings):
        endings = [end for end in endings if end[1] != "false"]
    return [*sayings, rng.choice(endings)] if endings and len(sayings) < most and rng.random() < 0.6 else sayings


def _chain(rng: random.Random, size: int, most: int = 5) -> Passage:
    while True:
        formula, spell = parse(expression(rng, size)), rng.choice([Speller, Typesetter, Typesetter])(rng)
        try:
            sayings = worked_out(formula, spell, rng, most)
        except (ValueError, ZeroDivisionError):
            continue
        if sayings and all(len(said) < 150 for said, _ in sayings):
            return Passage(spell(formula), tuple(sayings))


def chains(rng: random.Random) -> list[Passage]:
    passage = _chain(rng, rng.randint(3, 6))
    if rng.random() < 0.1:  # the first link only names the result
        label = rng.choice(_LABELS).replace("{}", str(rng.randint(1, 9)))
        passage = Passage(label, ((f"= {passage.first}", "unasserted"), *passage.sayings[:4]))
    return [replace(passage, remark=rng.choice(_REMARKS + [""] * 12))]


def rows(rng: random.Random) -> list[Passage]:
    """Short results side by side, as in a table or a list of answers."""
    return [rng.choice([_share, lambda rng: _chain(rng, 2, 2)])(rng) for _ in range(rng.randint(2, 3))]


def _share(rng: random.Random) -> Passage:
    total, percent = 20 * rng.randint(1, 30), 5 * rng.randint(1, 19)
    shown = rng.choice([percent, percent, percent + 3])
    first = rng.choice(["{}/{}", r"\frac{{{}}}{{{}}}"]).format(total * percent // 100, total)
    remark = rng.choice([r"\ ({}\%)", r" \quad ({}\%)", r" \; (\text{{or }} {}\%)"]).format(shown)
    return Passage(first, ((f"= {shown / 100:.2f}", "true" if shown == percent else "false"),), remark=remark)


def _rounded(number: Fraction, places: int) -> str:
    digits = math.floor(number * 10**places + Fraction(1, 2))
    return f"{digits // 10**places}.{digits % 10**places:0{places}}"


def roundings(rng: random.Random) -> list[Passage]:
    """A rounded result is used again. The answer follows from the printed digits, the full value or neither."""
    ratio = f"{rng.randint(2, 60)} / {rng.choice([3, 7, 9, 11, 13, 17, 19])}"
    use = rng.choice(["{k} * {}", "{} * {k} + {j}", "({})^2", "{k} / ({})", "({} + {j}) / {k}", "{k} * (1 + {})^2"])
    numbers, places = {"k": rng.randint(3, 90), "j": rng.randint(1, 30)}, rng.randint(2, 4)
    exact = value(parse(ratio), {})
    short, spell = _rounded(exact, places), Typesetter(rng)
    full, carried = (parse(use.format(text, **numbers)) for text in (f"({ratio})", short))
    if exact == Fraction(short) or value(carried, {}) < Fraction(1, 5):
        return []
    unit, digits = Fraction(1, 10**places), rng.randint(2, places)
    ends = [value(parse(use.format(f"({Fraction(short) + side * unit})", **numbers)), {}) for side in (-1, 1)]
    is_slip = rng.random() < 0.4
    answer = max(ends) + Fraction(rng.randint(3, 40), 10**digits) if is_slip else value(rng.choice([full, carried]), {})
    result = _rounded(answer, digits)
    is_exact = Fraction(result) == value(carried, {})
    about, equals = (rng.choice(["=", r"\approx"]) for _ in "12")
    last: Saying = (f"{equals} {result}", "false" if is_slip else "true" if is_exact else "rounding")
    if rng.random() < 0.4:
        return [Passage(spell(full), ((f"{about} {spell(carried)}", "rounding"), last))]
    lead = rng.choice(["Using this,", "So", "With that value,", "It follows that"])
    return [
        Passage(spell(parse(ratio)), ((f"{about} {short}", "rounding"),)),
        Passage(spell(carried), (last,), lead=lead),
    ]


def _statement(rng: random.Random, holds: bool) -> Passage:
    a, b, c = rng.sample(range(2, 13), 3)
    left, right, mistake = rng.choice(
        [
            (f"1/{a} + 1/{b}", f"{a + b}/{a * b}", f"2/{a + b}"),
            (f"({a} + {b})^2", f"{(a + b) ** 2}", f"{a}^2 + {b}^2"),
            (f"{a} - ({b} - {c})", f"{a} - {b} + {c}", f"{a} - {b} - {c}"),
            (f"sqrt({a * a} + {b * b})", f"sqrt({a * a + b * b})", f"{a} + {b}"),
            (f"{a}^{b} * {a}^{c}", f"{a}^{b + c}", f"{a}^{b * c}"),
            (f"(x + {a})^2", f"x^2 + {2 * a}*x + {a * a}", f"x^2 + {a * a}"),
            (f"{a} * (x + {b})", f"{a}*x + {a * b}", f"{a}*x + {b}"),
            (f"Slope(x^{a + 1}, x)", f"{a + 1}*x^{a}", f"x^{a}"),
            (f"{a} * {b}", f"{a * b}", f"{a * b + c}"),
        ]
    )
    spell = Typesetter(rng, "x")
    saying: Saying = (f"= {spell(parse(right))}", "true") if holds else (f"= {spell(parse(mistake))}", "false")
    return Passage(spell(parse(left)), (saying,))


def _denied(passage: Passage) -> Passage:
    return replace(passage, sayings=((passage.sayings[0][0], "denied"),))


def _congruence(rng: random.Random) -> Passage:
    modulus, a, b = rng.randint(3, 13), rng.randint(7, 40), rng.randint(3, 9)
    formula, is_slip = parse(f"{a} {rng.choice('+*^')} {b}"), rng.random() < 0.3
    lead, remark, trail = (form.format(modulus) for form in rng.choice(_MODULI))
    said = rng.choice(["=", "=", r"\equiv"]) + f" {(value(formula, {}) + is_slip) % modulus}"
    return Passage(Typesetter(rng)(formula), ((said, "false" if is_slip else "true"),), (), "", lead, trail, remark)


def unasserted(rng: random.Random) -> list[Passage]:
    """A denial, an alternative or a congruence. Often a plain claim follows, which must be judged as usual."""
    way, mistake = rng.choice(["denial", "denial", "alternative", "congruence"]), _denied(_statement(rng, False))
    if way == "denial":
        lead, trail = rng.choice(_DENIALS)
        passage = replace(mistake, lead=lead, trail=trail)
    elif way == "alternative":
        one, other = rng.sample([mistake, _statement(rng, True)], 2)
        (said, truth), word = one.sayings[0], rng.choice([r"\text{ or }", r"\quad \text{or} \quad", r"\lor"])
        joined = Passage(one.first, ((f"{said} {word} {other.first}", truth), *other.sayings))
        passage = rng.choice([joined, replace(other, lead=f"Either {inline(one)} or")])
    else:
        return [_congruence(rng)]
    plain = replace(_statement(rng, rng.random() < 0.5), lead=rng.choice(["In fact", "On the other hand,", "However,"]))
    return [passage, plain][: rng.randint(1, 2)]
