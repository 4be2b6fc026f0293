"""Writes a formula as people do, in LaTeX, plain text or Unicode, and never in a way that has two readings."""

import ast
import random
from decimal import Decimal
from fractions import Fraction

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

# For each function: LaTeX, plain text and Unicode. One that opens with a binder is as loose as a sum.
_FORMS = {
    "sqrt": (r"\sqrt{{{0}}}", "sqrt({0})", "√({0})"),
    "abs": (r"\left|{0}\right|", "abs({0})", "abs({0})"),
    "floor": (r"\lfloor {0} \rfloor", "floor({0})", "⌊{0}⌋"),
    "factorial": ("({0})!",) * 3,
    "binom": (r"\binom{{{0}}}{{{1}}}", r"{{{0} \choose {1}}}", r"\binom{{{0}}}{{{1}}}"),
    "expit": (r"\operatorname{{expit}}({0})", "expit({0})", "expit({0})"),
    "Phi": (r"\Phi\left({0}\right)", "Phi({0})", "Φ({0})"),
    "Gamma": (r"\Gamma({0})", "Gamma({0})", "Γ({0})"),
    "log": (r"\ln({0})", "log({0})", "ln({0})"),
    "exp": (r"e^{{{0}}}", "exp({0})", "exp({0})"),
    "Sum": (
        r"\sum_{{{1}={2}}}^{{{3}}} \left[{0}\right]",
        "sum_{{{1}={2}}}^{{{3}}} ({0})",
        "∑_{{{1}={2}}}^{{{3}}} ({0})",
    ),
    "Integral": (r"\int_{{{2}}}^{{{3}}} {0} \, d{1}", "int_{{{2}}}^{{{3}}} ({0}) d{1}", "∫_{{{2}}}^{{{3}}} ({0}) d{1}"),
    "Slope": (r"\frac{{d}}{{d{1}}}\left[{0}\right]", "d/d{1} ({0})", r"\frac{{∂}}{{∂{1}}} ({0})"),
    "Limit": (r"\lim_{{{1} \to {2}}} \left({0}\right)",) * 3,
}
_BINDERS = {"Sum": r"\sum", "Product": r"\prod"}
_SIGNS = {ast.Eq: "=", ast.NotEq: r"\ne", ast.Lt: "<", ast.LtE: r"\le", ast.Gt: ">", ast.GtE: r"\ge"}
_CONSTANTS = {"pi": (r"\pi", "pi", "π"), "oo": (r"\infty", r"\infty", "∞")}


def number_text(number: Fraction) -> str:
    """A short decimal if there is one, and otherwise a fraction."""
    if 10**6 % number.denominator:
        return str(number)
    return f"{Decimal(f'{number * 10**6}e-6'):f}".rstrip("0").rstrip(".")  # division would round to 28 digits


class Speller:
    def __init__(self, rng: random.Random) -> None:
        self._rng, self._style = rng, rng.choice([0, 0, 1, 2])

    def __call__(self, node: ast.expr) -> str:
        return self._spell(node)[0]

    def pick(self, *forms: str) -> str:
        return forms[self._style]

    def _operand(self, node: ast.expr, tightness: int) -> str:
        text, own = self._spell(node)
        return text if own >= tightness else self.pick(r"\left({}\right)", "({})", "({})").format(text)

    def _spell(self, node: ast.expr) -> tuple[str, int]:
        minus = self.pick("-", "-", "−")
        match node:
            case ast.Constant(number):
                return str(number), _ATOM
            case ast.Name(name):
                return self.pick(*_CONSTANTS.get(name, [name] * 3)), _ATOM
            case ast.UnaryOp(_, operand):
                return minus + self._operand(operand, _PRODUCT), _SUM
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                return (
                    f"{self(left)} {'+' if isinstance(sign, ast.Add) else minus} {self._operand(right, _PRODUCT)}",
                    _SUM,
                )
            case ast.BinOp(left, ast.Mult(), right):
                return self._product(left, right), _PRODUCT
            case ast.BinOp(left, ast.Div(), right) if self._style == 0:
                return self._rng.choice([r"\frac", r"\dfrac"]) + f"{{{self(left)}}}{{{self(right)}}}", _POWER
            case ast.BinOp(left, ast.Div(), right):
                return f"{self._operand(left, _PRODUCT)}/{self._operand(right, _ATOM)}", _PRODUCT
            case ast.BinOp(left, _, right):
                exponent = self(right)
                raised = exponent.translate(_RAISED) if exponent.isdecimal() else f"^({exponent})"
                return self._operand(left, _ATOM) + self.pick(f"^{{{exponent}}}", f"^({exponent})", raised), _POWER
            case ast.Call(ast.Name(name), arguments):
                texts = [self(argument) for argument in arguments]
                if name in _FORMS:
                    return self.pick(*_FORMS[name]).format(*texts), _SUM if len(texts) > 1 else _POWER
                return self.pick("\\", "", "") + f"{name}({', '.join(texts)})", _POWER
        raise NotImplementedError(ast.unparse(node))

    def _product(self, left: ast.expr, right: ast.expr) -> str:
        first, second = self._operand(left, _PRODUCT), self._operand(right, _POWER)
        if isinstance(left, ast.Constant) and self._rng.random() < 0.5:
            return f"{first}({self(right)})"
        signs = self.pick(r"\cdot \times", "* *", "× ·").split()
        return f"{first} {self._rng.choice(signs)} {second}"


class Typesetter(Speller):
    """LaTeX as a book has it: factors side by side, cases, data and matrices. Names in `slots` are written `@x`."""

    def __init__(self, rng: random.Random, slots: str = "") -> None:
        super().__init__(rng)
        self._style, self._slots = 0, set(slots)
        self._brackets = rng.choice(["({})", "({})", r"\left({}\right)"])
        self._condition = rng.choice(["{}", r"\text{{if }} {}", r"\text{{for }} {}"])
        self._forms = {
            "abs": rng.choice(["|{}|", r"\left|{}\right|", r"\lvert {} \rvert"]),
            "log": rng.choice([r"\ln({})", r"\log({})"]),
            "exp": rng.choice(["e^{{{}}}", r"\exp({})"]),
            "grad": r"\nabla_{{@u}} \left[ {} \right]",
            "tr": rng.choice([r"\mathrm{{tr}}({})", r"\operatorname{{tr}}({})", r"\operatorname{{Tr}}({})"]),
        }
        self._marks = {"T": rng.choice(["^T", r"^\top ", r"^{\mathsf{T}}"]), "inv": "^{-1}", "factorial": "!"}

    def _operand(self, node: ast.expr, tightness: int) -> str:
        text, own = self._spell(node)
        return text if own >= tightness else self._brackets.format(text)

    def _spell(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Name(name) if name in self._slots:
                return f"@{name}", _ATOM
            case ast.Name(name) if name.endswith("_bar"):
                return rf"\bar{{@{name[0]}}}", _ATOM
            case ast.Subscript(ast.Name(name), index):
                return f"@{name[0]}_{{{self(index)}}}", _ATOM
            case ast.BinOp(ast.UnaryOp(minus, left), ast.Mult() as times, right):
                return self._spell(ast.UnaryOp(minus, ast.BinOp(left, times, right)))
            case ast.IfExp():
                return self._cases(node), _SUM
            case ast.Compare(first, signs, others):
                rest = (f"{_SIGNS[type(sign)]} {self(side)}" for sign, side in zip(signs, others, strict=True))
                return " ".join([self(first), *rest]), _SUM
            case ast.Call(ast.Name("Among"), [name, lower, upper]):
                last = "" if self(upper) == r"\infty" else f", {self(upper)}"
                form = self._rng.choice([r"{} = {}, {}, \ldots{}", r"{} \in \{{{}, {}, \dots{}\}}"])
                return form.format(self(name), self(lower), int(self(lower)) + 1, last), _SUM
            case ast.Call(ast.Name(name), [body, index, lower, upper]) if name in _BINDERS:
                limits = f"_{{{self(index)}={self(lower)}}}^{{{self(upper)}}}"
                return f"{_BINDERS[name]}{limits} {self._operand(body, _PRODUCT)}", _PRODUCT
            case ast.Call(ast.Name(name), [argument]) if name in self._marks:
                return self._operand(argument, _ATOM) + self._marks[name], _POWER
            case ast.Call(ast.Name(name), [argument]) if name in self._forms:
                return self._forms[name].format(self(argument)), _ATOM if name == "abs" else _POWER
            case ast.Call(ast.Name(name), [argument]) if name in self._slots:
                return f"@{name}({self(argument)})", _POWER
            case ast.Call(ast.Name("binom")):
                return super()._spell(node)[0], _POWER
        return super()._spell(node)

    def _cases(self, node: ast.expr) -> str:
        rows = []
        while isinstance(node, ast.IfExp):
            rows.append(f"{self(node.body)} & {self._condition.format(self(node.test))}")
            node = node.orelse
        return r"\begin{cases} " + r" \\ ".join([*rows, rf"{self(node)} & \text{{otherwise}}"]) + r" \end{cases}"

    def _product(self, left: ast.expr, right: ast.expr) -> str:
        first = self._operand(left, _POWER if _ends_in_binder(left) else _PRODUCT)
        second = self._operand(right, _PRODUCT if isinstance(right, ast.Call) else _POWER)
        if second[0].isdigit() or second.startswith((r"\frac", r"\dfrac", "|")):
            return first + self._rng.choice([r" \cdot ", r" \cdot ", r" \times "]) + second
        return first + self._rng.choice(["", " "]) + second if second[0] in "@(" else f"{first} {second}"


def _ends_in_binder(node: ast.expr) -> bool:
    """Whether a factor written after this would fall inside a sum or a product."""
    match node:
        case ast.BinOp(_, ast.Mult(), right):
            return _ends_in_binder(right)
        case ast.Call(ast.Name(name)):
            return name in _BINDERS
    return False
