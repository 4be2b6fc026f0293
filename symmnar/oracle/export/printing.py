"""Routines as source code."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce

import sympy
from sympy import Expr, Symbol
from sympy.printing.precedence import precedence
from sympy.printing.str import StrPrinter

from symmnar.errors import Undecided
from symmnar.oracle.export.languages import Language
from symmnar.oracle.export.lowering import Routine, call
from symmnar.oracle.naming import unused
from symmnar.routes.exact.algebra import Word

_RELATIONS = (">", ">=", "==")
_WORTH_A_NAME = 3  # operations in a repeated part
_LONGEST_PART = 11  # operations; a longer argument or factor gets a line of its own
_EXACT_INTEGERS = 2**53
_RISKS = re.compile(r"where|log|largest|integrate_line|add_up")  # these meet infinities on the way to a right answer

Steps = list[tuple[tuple[Symbol, ...], Expr]]


def source(
    routines: Sequence[Routine], language: Language, words: Mapping[Symbol, str], labels: Collection[Symbol]
) -> str:
    """`words` gives the identifiers of the arguments, and `labels` says which of them take text."""
    printer = _Printer(language, words)
    code = [printer.routine(routine, routine is routines[-1], labels) for routine in routines]
    helpers: list[str] = []
    for name, text in reversed(list(language.helpers.items())):
        if re.search(rf"(?<![\w.]){name}\b(?! )", "".join([*code, *helpers])):
            helpers.insert(0, text.strip())
    parts = [code[-1], *code[:-1], *helpers]
    imports = "\n".join(line for sign, line in language.imports.items() if any(sign in part for part in parts))
    return language.gap.join(filter(None, [imports, *parts])) + "\n"


class _Printer(StrPrinter):  # type: ignore[misc]
    printmethod = "_exported"  # no expression prints itself

    def __init__(self, language: Language, words: Mapping[Symbol, str]) -> None:
        super().__init__()
        self._language, self._words, self._stems = language, dict(words), Counter[str]()

    def routine(self, routine: Routine, is_main: bool, labels: Collection[Symbol]) -> str:
        language, (steps, results) = self._language, _shortened(routine)
        name, arguments = self.doprint(routine.name), [self.doprint(argument) for argument in routine.arguments]
        lines = []
        if is_main and language.convert:
            lines = [language.convert[item not in labels].format(self.doprint(item)) for item in routine.arguments]
        for names, value in steps:
            template = language.step if len(names) == 1 else language.pair_step
            lines.append(template.format(*map(self.doprint, (*names, value))))
        lines.append((language.result if is_main else language.pair_result).format(*map(self.doprint, results)))
        body = "\n".join(language.indent + line for line in lines)
        template = language.quiet_routine if is_main and _RISKS.search(body) else language.routine
        return template.format(name=name, arguments=", ".join(arguments), body=body)

    def _print_Symbol(self, symbol: Symbol) -> str:
        return str(self._words.get(symbol, symbol.name))

    def _print_Dummy(self, symbol: Symbol) -> str:
        if symbol not in self._words:
            self._stems[symbol.name] += 1
            self._words[symbol] = unused(f"{symbol.name}{self._stems[symbol.name]}", {*self._words.values()})
        return str(self._words[symbol])

    def _as_ordered_terms(self, total: Expr, order: str | None = None) -> list[Expr]:
        """`y - mu` and not `-mu + y`."""
        return sorted(total.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())

    def _print_Word(self, word: Word) -> str:
        return json.dumps(word.name)

    def _print_Rational(self, number: Expr) -> str:
        if max(abs(number.p), number.q) > _EXACT_INTEGERS:
            return repr(float(number)).replace("inf", self._language.constants["oo"])
        return str(number.p) if number.q == 1 else f"{number.p}/{number.q}"

    _print_Integer = _print_Rational

    def _print_NumberSymbol(self, constant: Expr) -> str:
        return self._language.constants.get(str(constant)) or repr(float(constant))

    _print_Pi = _print_Exp1 = _print_EulerGamma = _print_Catalan = _print_Infinity = _print_NumberSymbol

    def _print_NegativeInfinity(self, constant: Expr) -> str:
        return f"-{self._language.constants['oo']}"

    def _print_Mul(self, product: Expr) -> str:
        if {sympy.sqrt(2), 1 / sympy.sqrt(sympy.pi)} <= {*product.args}:  # as SymPy writes the normal density
            return str(self._print(product * sympy.sqrt(2 * sympy.pi) / call("sqrt", 2 * sympy.pi)))
        coefficient, rest = product.as_coeff_Mul()
        if coefficient.is_Rational and max(abs(coefficient.p), coefficient.q) > _EXACT_INTEGERS:
            return f"{self._print(coefficient)}*({self._print(rest)})"
        return str(super()._print_Mul(product))

    def _print_Pow(self, power: Expr, rational: bool = False) -> str:
        if power.exp.is_Number and power.exp.is_negative:
            return f"1/{self.parenthesize(power.base**-power.exp, precedence(power) - 1)}"
        if power.exp == sympy.S.Half:
            return self._language.calls["sqrt"].format(self._print(power.base))
        return self._language.power.join(self.parenthesize(part, precedence(power)) for part in power.args)

    def _print_Function(self, function: Expr) -> str:
        name, arguments = type(function).__name__, [self._print(argument) for argument in function.args]
        if name in _RELATIONS:
            return f" {name} ".join(arguments)
        if name == "all":
            return arguments[0] if len(arguments) == 1 else " & ".join(f"({test})" for test in arguments)
        if name not in self._language.calls:
            raise Undecided(f"{name} cannot be exported")
        template: str = self._language.calls[name]
        if name in ("Max", "Min"):
            return str(reduce(template.format, arguments))
        return template.format(*arguments, all=", ".join(arguments))

    _print_LatticeOp = _print_Basic = _print_Product = _print_Derivative = _print_Function


def _shortened(routine: Routine) -> tuple[Steps, list[Expr]]:
    """With names for the parts that repeat, and for long ones."""
    values = [*(value for _, value in routine.steps), *routine.results]
    uses = Counter(_parts(values))
    steps: Steps = []
    done: dict[Expr, Expr] = {}

    def visit(part: Expr, is_whole: bool = False) -> Expr:
        if part.is_Atom or part in done:
            return done.get(part, part)
        short = part.func(*map(visit, part.args))
        size = _size(short)
        is_test = type(part).__name__ in _RELATIONS
        is_worth_it = size >= (_WORTH_A_NAME if uses[part] > 1 else _LONGEST_PART)
        if is_worth_it and not is_whole and not is_test and not (part.is_Pow and part.exp.is_negative):
            done[part] = sympy.Dummy("x", real=True)
            steps.append(((done[part],), short))
        return done.get(part, short)

    for names, value in routine.steps:
        steps.append((names, visit(value, is_whole=True)))
        done |= {value: names[0]} if len(names) == 1 else {}
    return steps, [visit(result, is_whole=True) for result in routine.results]


def _parts(expressions: Sequence[Expr]) -> Iterator[Expr]:
    """Each part as often as it is used, counting the inside of a repeated one once."""
    pending, seen = list(expressions), set()
    while pending:
        yield (part := pending.pop())
        if part not in seen:
            seen.add(part)
            pending += part.args


def _size(expression: Expr) -> int:
    return max(len(expression.args) - 1, 1) + sum(map(_size, expression.args)) if expression.args else 0
