"""Choosing the steps: which rule for each quantity, and how deep to go before a solution gets too long."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from symmnar.derive import forms
from symmnar.derive.move import Move, Situation
from symmnar.derive.recursion import Recursion
from symmnar.derive.rules import RULES
from symmnar.derive.rules.events import by_opposite
from symmnar.derive.solution import Words
from symmnar.errors import SymmnarError
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node, Query

MOST_LINES = 12
_DEPTHS = (8, 4, 3, 2, 1)
Plan = dict[Node, Move]  # each quantity comes after those that it rests on
BY_RECURSION = Move("recursion", ())
_AS_ABOVE = Move("earlier result", ("As we found above,",))


class _Unfit(Exception):
    """A plan is too long, or needs a value that cannot be written."""


class Planner:
    def __init__(self, situation: Situation, known: Collection[Node]) -> None:
        self._situation, self._known = situation, known
        self._rejected: set[tuple[Node, Move]] = set()
        self._moves: dict[tuple[int, Query], Move | None] = {}
        self._plan: Plan = {}
        self._recursion: Recursion | None = None

    def plan(self, question: Node, recursion: Recursion | None) -> Plan:
        """The fullest plan that is short enough."""
        if question in self._known and (question, _AS_ABOVE) not in self._rejected:
            return {question: _AS_ABOVE}
        attempts: list[tuple[int, Recursion | None]] = [(depth, None) for depth in _DEPTHS]
        if recursion and recursion.is_long:  # a few visits more would explain nothing
            attempts = [(_DEPTHS[0], recursion), (1, None)]
        elif recursion:
            attempts.insert(1, (_DEPTHS[0], recursion))
        for depth, self._recursion in attempts:
            self._plan = {}
            try:
                self._visit(question, (), depth)
            except _Unfit:
                continue
            return self._plan
        return self.outline(question)

    def outline(self, question: Node) -> Plan:
        return {question: self._method(question)}

    def reject(self, node: Node, move: Move) -> None:
        self._rejected.add((node, move))

    def _visit(self, node: Node, above: tuple[Node, ...], depth: int) -> None:
        if node in self._plan or (above and node in self._known):
            return
        move = self._first_move(node, above)
        if not (move and move.is_lookup) and self._recursion and self._recursion.covers(node):
            move = BY_RECURSION
        elif move is None or (depth <= 0 and not move.is_lookup and any(move.parts)):
            move = self._method(node)
        if (node, move) in self._rejected:
            raise _Unfit
        for part in move.parts:
            self._visit(part, (*above, node), depth - 1)
        self._plan[node] = move
        if len(above) + sum(map(_lines, self._plan.values())) > MOST_LINES:
            raise _Unfit

    def _first_move(self, node: Node, above: tuple[Node, ...]) -> Move | None:
        for move in self._candidates(node):
            if (node, move) not in self._rejected and {node, *above}.isdisjoint(move.parts):
                joined = self._joined(node, move, above)
                return move if (node, joined) in self._rejected else joined
        return None

    def _candidates(self, node: Node) -> Iterator[Move]:
        s = self._situation
        if not isinstance(node, Query):
            yield Move(
                "arithmetic",
                ("Putting these together," if any(forms.queries(node)) else "We have",),
                (forms.written_out(node),),
            )
            return
        opposite = self._spelt(by_opposite(s, node))
        is_found = opposite and all(part in self._plan or part in self._known for part in opposite.parts)
        for move in filter(None, (self._apply(place, node) for place in range(len(RULES)))):
            if opposite and is_found and not move.is_lookup:
                yield opposite
            yield move

    def _apply(self, place: int, query: Query) -> Move | None:
        if (place, query) not in self._moves:
            try:
                self._moves[place, query] = self._spelt(RULES[place](self._situation, query))
            except SymmnarError:  # a value that the rule needs is beyond the exact route
                self._moves[place, query] = None
        return self._moves[place, query]

    def _spelt(self, move: Move | None) -> Move | None:
        spelt = self._situation.spelt
        if move and move.table:
            return replace(move, table=replace(move.table, rows=tuple((*map(spelt, row),) for row in move.table.rows)))
        return move and replace(move, forms=tuple(map(spelt, move.forms)))

    def _joined(self, node: Node, move: Move, above: tuple[Node, ...]) -> Move:
        """A move that only restates a quantity runs on into the next, in one chain."""
        restated = move.forms[-1] if move.forms else None
        if (
            not isinstance(restated, Query)
            or restated in self._known
            or restated in self._plan
            or len(above) > MOST_LINES
        ):
            return move
        if self._recursion and self._recursion.covers(restated):
            return move
        then = self._first_move(restated, (*above, node))
        if then is None or len(move.forms + then.forms) > 5:
            return move
        if then.is_lookup or then.rule == move.rule:
            words: Words | None = move.words if then.is_lookup else then.words
        else:
            words = _run_on(move.words, then.words)
        if words is None:
            return move
        is_lookup = then.is_lookup and move.rule in ("independence", "condition")
        return replace(
            then,
            rule=move.rule if then.is_lookup else then.rule,
            words=words,
            forms=move.forms + then.forms,
            is_lookup=is_lookup,
        )

    def _method(self, node: Node) -> Move:
        """No steps, but an honest word on how the value is found."""
        s = self._situation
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


def _lines(move: Move) -> int:
    """Roughly how much of a page it takes."""
    return 0 if move.is_lookup or move is BY_RECURSION else 1 + (len(move.table.rows) // 3 if move.table else 0)


def _run_on(first: Words, second: Words) -> Words | None:
    """The words of two moves as those of one, if they can be."""
    end, start = str(first[-1]), str(second[0])
    if end.endswith(","):
        return (*first[:-1], f"{end} and then b{start[1:]}", *second[1:]) if start.startswith("By ") else None
    return (*first[:-1], end.rstrip(":") + ". ", *second)
