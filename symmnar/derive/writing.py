"""A plan as passages: each rule in symbols, then with the numbers put in, reduced, and verified link by link."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from symmnar import numeric
from symmnar.derive import forms
from symmnar.derive.move import Move, Situation
from symmnar.derive.planning import BY_RECURSION, Plan
from symmnar.derive.recursion import Recursion
from symmnar.derive.rules.sums import product_of
from symmnar.derive.solution import Chain, Link, Passage, Sign, Table
from symmnar.derive.values import is_number, rounded, terminating
from symmnar.derive.verifying import Verifier
from symmnar.model.terms import add
from symmnar.notation import rational_value, to_latex, to_plain
from symmnar.notation import tree as t
from symmnar.notation.tree import Node, Query

ANSWER_DIGITS, WORKING_DIGITS = 4, 6
_LONGEST_QUOTED, _LONGEST_FRACTION, _LONGEST_ANSWER = 44, 17, 160  # characters of an exact value
_BINDERS = (t.Series, t.Integral, t.Derivative, t.Limit)


@dataclass
class Rejected(Exception):
    """The checker did not pass the very statement of a rule, so another rule must be found."""

    quantity: Node
    move: Move


class Writer:
    def __init__(self, situation: Situation, verifier: Verifier, earlier: Mapping[Node, Link]) -> None:
        self.situation, self.values, self.verifier = situation, situation.numbers, verifier
        self.results = dict(earlier)  # how each quantity found so far is quoted
        self._helpers = {name for name, item in situation.model.variables.items() if item.role == "helper"}

    def passages(self, plan: Plan, question: Node, written: Node, recursion: Recursion | None) -> list[Passage]:
        passages = []
        repeated = [node for node, move in plan.items() if move is BY_RECURSION]
        if recursion and repeated:
            passages.append(self._recursion(recursion, repeated))
        inside = {part for move in plan.values() for part in _bound_parts(move)}
        tabled = {part for move in plan.values() if move.table for part in move.parts}
        for node in _in_order(plan):
            move = plan[node]
            is_formula = not any(move.parts) and not move.law and bool(move.forms)
            if node == question:
                passages += self._passage(node, written, move, is_answer=True)
            elif move is BY_RECURSION:
                continue
            elif self._helpers & t.free_names(node):
                self.results[node] = self._unnamed(node, move)
            elif (move.is_lookup or (is_formula and node in inside)) and self._is_plain(move, node in inside):
                self.results[node] = "=", self._looked_up(move)
            elif is_formula and node in tabled:
                self.results[node] = self._quotation(node)
            else:
                passages += self._passage(node, node, move, is_answer=False)
        return passages

    def _is_plain(self, move: Move, is_inside: bool) -> bool:
        return is_inside or len(to_plain(move.forms[-1])) <= _LONGEST_QUOTED

    def _looked_up(self, move: Move) -> Node:
        """A stated value as the user wrote it, and a derived one worked out."""
        form = self.values.with_settings(move.forms[-1])
        return form if _is_fraction(form) else self.values.folded(form)

    def _unnamed(self, node: Node, move: Move) -> Link:
        """A quantity of a helper variable cannot be named, so its working stands in its place."""
        return self._filled(move.forms[-1]) if move.forms and not move.table else self._quotation(node)

    def _filled(self, form: Node) -> Link:
        links = {query: self.results[query] for query in forms.queries(form)}
        sign: Sign = "approx" if any(sign == "approx" for sign, _ in links.values()) else "="
        return sign, self.values.with_settings(
            t.rewrite(form, lambda part: links[part][1] if isinstance(part, Query) else None)
        )

    def _quotation(self, node: Node, form: Node | None = None) -> Link:
        """A value as later lines use it: exact if that is short, and otherwise rounded."""
        value = self.values.exact(node)
        if is_number(value) and not self._is_short(value, _LONGEST_QUOTED, form):
            return "approx", rounded(value, WORKING_DIGITS)
        return "=", self._best_form(value, form)

    def _is_short(self, value: Any, longest: int, form: Node | None = None) -> bool:
        if value.is_Rational:
            longest = _LONGEST_FRACTION if longest == _LONGEST_QUOTED else longest // 4
            return max(abs(value.p), value.q) < 10**longest and len(to_plain(self.values.tree(value))) <= longest
        return numeric.has_closed_form(value) and len(to_plain(self._best_form(value, form))) <= longest

    def _best_form(self, value: Any, form: Node | None) -> Node:
        """The form that the working has reached, unless the exact route has a clearly shorter one."""
        tree = self.values.tree(value)
        if form is None or value.is_Atom or forms.has(form, (*_BINDERS, *forms.QUERIES)):
            return tree
        return tree if len(to_plain(tree)) < 0.8 * len(to_plain(form)) else form

    def _passage(self, node: Node, written: Node, move: Move, *, is_answer: bool) -> list[Passage]:
        if move.law and not self.verifier.states(move.law):
            raise Rejected(node, move)
        named = [form for form in move.forms if not self._helpers & t.free_names(form)]
        symbolic: list[Link] = [("=", form) for form in named]
        table, numbers = self._table(node, move) if move.table else (None, self._working(move))
        reached = numbers[-1][1] if numbers and numbers[-1][0] == "=" else None
        if is_answer:
            ending = self._answer(node, reached)
        else:
            ending = [self._quotation(node, reached)]
        is_rounded = any(sign == "approx" for sign, _ in numbers)
        if is_rounded and ending[0][0] == "=" and is_number(self.values.exact(node)):
            numbers = []  # an exact result cannot follow from rounded operands
        chain = self._verified(written, symbolic, numbers, ending, Rejected(node, move))
        self.results[node] = self._quotation(node, reached) if is_answer else ending[-1]
        words = move.words
        if any(forms.has(form, t.Integral) for form in move.forms) and not numeric.has_closed_form(
            self.values.exact(node)
        ):
            words = ("The next integral has no closed form and is evaluated numerically. ", *words)
        if table:
            words = (*words[:-1], str(words[-1]).rstrip(",:") + ", with the terms of the sum in a table:")
        return [Passage(move.rule, words, (chain,), table)] if chain.links else []

    def _working(self, move: Move) -> list[Link]:
        if not move.forms:
            return []
        sign, filled = self._filled(move.forms[-1])
        return [(sign, filled), ("=", self.values.reduced(filled))] if sign == "=" else [(sign, filled)]

    def _answer(self, node: Node, reached: Node | None) -> list[Link]:
        """The exact value, if it can be taken in, and the decimal."""
        value = self.values.exact(node)
        if not is_number(value):
            return [("=", self._best_form(value, reached))]
        exact = self._best_form(value, reached) if self._is_short(value, _LONGEST_ANSWER, reached) else None
        size = rational_value(exact) if exact else None
        decimal = terminating(abs(size)) if size is not None else None
        if exact and size is not None and decimal:
            return [("=", exact), ("=", t.Neg(decimal) if size < 0 else decimal)]
        last: Link = "approx", rounded(value, ANSWER_DIGITS)
        return [("=", exact), last] if exact else [last]

    def _verified(
        self, first: Node, symbolic: list[Link], numbers: list[Link], ending: list[Link], refusal: Rejected
    ) -> Chain:
        """Working that does not pass is left out. The rule itself and the result must pass."""
        for working in (numbers, numbers[:1], numbers[1:], []):
            links = _without_repeats(first, [*symbolic, *working, *ending])
            members = [first, *(member for _, member in links)]
            verdicts = (
                self.verifier.links(members[place], sign, member, first if place else None)
                for place, (sign, member) in enumerate(links)
            )
            if all(verdicts):
                return Chain(first, tuple(links))
        raise refusal

    def _table(self, node: Node, move: Move) -> tuple[Table, list[Link]]:
        """The factors and the product of each term, and then the sum of those products."""
        assert move.table
        key, *columns = move.table.header
        rows, terms = [], []
        for value, *factors in move.table.rows:
            quantities = [*factors, product_of(factors)] if len(factors) > 1 else factors
            cells = [self._cell(quantity, node, move) for quantity in quantities]
            rows.append((value, *(cell for _, cell in cells)))
            terms.append(cells[-1])
        header = (key, *columns, t.Label("product")) if len(columns) > 1 else (key, *columns)
        if columns[0] == key:
            header, rows = header[1:], [row[1:] for row in rows]
        is_exact = all(sign == "=" for sign, _ in terms)
        return Table(header, tuple(rows)), [("=", add(*(term for _, term in terms)))] if is_exact else []

    def _cell(self, quantity: Node, owner: Node, move: Move) -> Link:
        sign, cell = self._filled(quantity)
        if sign != "=" or not isinstance(quantity, Query):
            sign, cell = self._quotation(quantity, self.values.folded(cell) if sign == "=" else None)
        if self._helpers & t.free_names(quantity) or not (
            cell == quantity or self.verifier.links(quantity, sign, cell)
        ):
            raise Rejected(owner, move)
        return sign, cell

    def _recursion(self, recursion: Recursion, nodes: list[Node]) -> Passage:
        letter = self.situation.value_name("T", ())
        rows = []
        for visit in recursion.rows(nodes):
            quantities = [recursion.at(node, visit) for node in nodes]
            cells = [self._quotation(quantity) for quantity in quantities]
            if not all(self.verifier.links(quantity, *cell) for quantity, cell in zip(quantities, cells, strict=True)):
                raise Rejected(nodes[0], BY_RECURSION)
            rows.append((t.number(visit), *(cell for _, cell in cells)))
        self.results |= dict(zip(nodes, cells, strict=True))
        header = (letter, *(recursion.at(node, letter.id) for node in nodes))
        words = "Each value follows from those one step earlier, just as in the last step, which is written out below. "
        words += "Working forward from the start" + (" and rounding" if any(sign != "=" for sign, _ in cells) else "")
        return Passage("recursion", (words + " gives",), (), Table(header, tuple(rows)))


def _is_fraction(node: Node) -> bool:
    return isinstance(node, t.Div) and all(isinstance(part, t.Number) for part in t.children(node))


def _bound_parts(move: Move) -> set[Node]:
    """The quantities that stand under a sum or an integral, as functions of its variable."""
    binders = (
        part for form in move.forms[-1:] for part in t.walk(form) if isinstance(part, _BINDERS) and not move.table
    )
    return {query for binder in binders for query in forms.queries(binder) if binder.variable.id in t.free_names(query)}


def _without_repeats(first: Node, links: list[Link]) -> list[Link]:
    """A member that is printed again takes the place of everything since it first stood."""
    kept: list[Link] = []
    texts = [to_latex(first)]
    for sign, member in links:
        if (text := to_latex(member)) in texts:
            del kept[texts.index(text) :], texts[texts.index(text) + 1 :]
        else:
            kept.append((sign, member))
            texts.append(text)
    return kept


def _in_order(plan: Plan) -> list[Node]:
    """The plainest quantities first, and those found by one rule together."""
    heights: dict[Node, int] = {}
    for node, move in plan.items():
        heights[node] = 0 if move.is_lookup else 1 + max((heights.get(part, 0) for part in move.parts), default=0)
    rules = [move.rule for move in plan.values()]
    return sorted(plan, key=lambda node: (heights[node], rules.index(plan[node].rule)))
