"""Choosing the steps: which rule for each quantity, and how deep to go before a solution gets too long."""

from collections.abc import Callable, Collection
from dataclasses import replace

from symmnar.derive import forms
from symmnar.derive.move import Move, Situation
from symmnar.derive.recursion import Recursion
from symmnar.derive.rules import RULES
from symmnar.errors import SymmnarError
from symmnar.notation import tree as t
from symmnar.notation.tree import Node, Query

MOST_LINES = 12
_DEEPEST = 8
Plan = dict[Node, Move]  # each quantity comes after those that it rests on
BY_RECURSION = Move("recursion", ())


class _TooLong(Exception):
    pass


class Planner:
    def __init__(self, situation: Situation, known: Collection[Node]) -> None:
        self.situation, self._known = situation, known
        self._rejected: set[tuple[Node, Move]] = set()
        self._moves: dict[tuple[int, Query], Move | None] = {}

    def plan(self, question: Node, recursion: Recursion | None) -> Plan:
        """The fullest plan that is short enough."""
        attempts: list[tuple[int, Recursion | None]] = [(depth, None) for depth in (_DEEPEST, 4, 3, 2, 1)]
        if recursion:
            attempts.insert(0 if recursion.is_long else 1, (_DEEPEST, recursion))
        for depth, shortcut in attempts:
            plan: Plan = {}
            try:
                self._visit(question, plan, (), depth, shortcut.covers if shortcut else lambda _: False)
            except _TooLong:
                continue
            return plan
        return self.outline(question)

    def outline(self, question: Node) -> Plan:
        return {question: self._method(question)}

    def reject(self, node: Node, move: Move) -> None:
        self._rejected.add((node, move))

    def _visit(
        self, node: Node, plan: Plan, above: tuple[Node, ...], depth: int, covered: Callable[[Node], bool]
    ) -> None:
        if node in plan or node in self._known:
            return
        move = self._first_move(node, above)
        if move and not move.is_lookup and covered(node):
            move = BY_RECURSION
        elif move is None or (depth <= 0 and any(move.parts)):
            move = self._method(node)
            if (node, move) in self._rejected:  # not even its value can be written
                raise _TooLong
        if len(above) > 2 * _DEEPEST:
            raise _TooLong
        for part in move.parts:
            self._visit(part, plan, (*above, node), depth - 1, covered)
        plan[node] = move
        if sum(not step.is_lookup and step is not BY_RECURSION for step in plan.values()) > MOST_LINES:
            raise _TooLong

    def _first_move(self, node: Node, above: tuple[Node, ...]) -> Move | None:
        if not isinstance(node, Query):
            move = Move("arithmetic", ("Putting these together,",) if any(forms.queries(node)) else (), (node,))
            return None if (node, move) in self._rejected else move
        for place in range(len(RULES)):
            found = self._apply(place, node)
            if found and (node, found) not in self._rejected and {node, *above}.isdisjoint(found.parts):
                return self._joined(node, found, above)
        return None

    def _apply(self, place: int, query: Query) -> Move | None:
        if (place, query) not in self._moves:
            try:
                self._moves[place, query] = RULES[place](self.situation, query)
            except SymmnarError:  # a value that the rule needs is beyond the exact route
                self._moves[place, query] = None
        return self._moves[place, query]

    def _joined(self, node: Query, move: Move, above: tuple[Node, ...]) -> Move:
        """A move that only restates a quantity runs on into the next, in one chain."""
        restated = move.forms[-1] if move.forms else None
        if not isinstance(restated, Query) or restated in self._known:
            return move
        then = self._first_move(restated, (*above, node))
        if then is None:
            return move
        is_plain = then.is_lookup or not isinstance(then.words[0], str)
        words = move.words if is_plain else _run_on(move, then)
        is_lookup = then.is_lookup and move.rule != "definition"
        joined = replace(then, words=words, forms=move.forms + then.forms, is_lookup=is_lookup)
        return move if (node, joined) in self._rejected else joined

    def _method(self, node: Node) -> Move:
        """No steps, but an honest word on how the value is found."""
        s = self.situation
        names = s.ancestors(s.variables([node]), ())
        if not names:
            words = "Working this out,"
        elif isinstance(node, t.Moment) and s.is_normal(node.arguments, node.given):
            words = "From the means and covariances of the joint normal law,"
        else:
            discrete = [s.is_discrete(name) for name in names]
            verb = "Summing" if all(discrete) else "Summing and integrating" if any(discrete) else "Integrating"
            words = f"{verb} the model's joint law, one variable at a time,"
        return Move("method", (words,))


def _run_on(first: Move, second: Move) -> tuple[str | Node, ...]:
    """`By the definition of Y,` and `By linearity,` make `By the definition of Y, and then by linearity,`."""
    *opening, end = first.words
    start, *rest = second.words
    assert isinstance(end, str) and isinstance(start, str)
    if end.endswith(", so"):
        return (*opening, end.removesuffix(", so") + ". ", *second.words)
    return (
        *opening,
        end.rstrip(",:") + ", and " + ("then " if start.startswith("By") else "") + start[0].lower() + start[1:],
        *rest,
    )
