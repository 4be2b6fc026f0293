"""What a document has established so far: settings, conditions, definitions and rounded results."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from symmnar.checker.link import Context, Printed, Ruling
from symmnar.checker.shapes import call_of, contains, is_closed, is_term, literal, literals, printed
from symmnar.model.description import Description, Named, Table
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.chains import Chain
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Verdict

_RECENT_RESULTS = 40  # a later decimal that merely looks like an older result is another number
_RECENT_FORMULAS = 12
_RECENT_CONDITIONS = 12


@dataclass
class Memory:
    """Starts afresh with each model."""

    model: Description
    at: Mapping[str, Node]
    paragraph: int = 0
    formulas: int = 0  # how many have been read
    made_at: dict[Node, int] = field(default_factory=dict)  # that count, when a definition or law was made
    settings: dict[str, Node] = field(default_factory=dict)
    stale: dict[str, Node] = field(default_factory=dict)
    conditions: deque[Node] = field(default_factory=lambda: deque(maxlen=_RECENT_CONDITIONS))
    definitions: dict[Node, Node] = field(default_factory=dict)
    laws: dict[str, Node] = field(default_factory=dict)
    carried: dict[Printed, Fraction] = field(default_factory=dict)
    proved: deque[tuple[int, int]] = field(default_factory=lambda: deque(maxlen=_RECENT_RESULTS))

    def __post_init__(self) -> None:
        trees = [*self.model.constants.values(), *self.at.values(), *(fact.event for fact in self.model.facts)]
        for case in (case for factor in self.model.factors for case in factor.cases):
            if isinstance(case.law, Table):
                trees += [entry for _, entry in case.law.entries]
            else:
                trees += case.law.arguments if isinstance(case.law, Named) else [case.law.expression]
        self.model_numbers = {number.value for tree in trees for number in literals(tree)}

    def enter(self, paragraph: int) -> None:
        self.formulas += 1
        if paragraph != self.paragraph:
            self.paragraph = paragraph
            self.stale |= self.settings
            self.settings = {}
            self.conditions.clear()

    def context(self, sides: list[Node], provisos: tuple[Node, ...]) -> Context:
        keys = [printed(number) for side in sides for number in literals(side)]
        settings = {**self.at, **self.settings}
        exact = {number.value for setting in settings.values() for number in literals(setting)}
        definitions = self._definitions_for(sides)
        names = {name for side in (*sides, *definitions.values()) for name in t.free_names(side)}
        laws = {name: self.laws[name] for name in names if name in self.laws}
        terms = (*definitions, *map(t.Name, laws))
        return Context(
            settings,
            {name: value for name, value in self.stale.items() if name not in settings},
            tuple(self.conditions),
            provisos,
            definitions,
            frozenset(term for term in terms if self.formulas - self.made_at[term] > _RECENT_FORMULAS),
            laws,
            {key: self.carried[key] for key in keys if key in self.carried},
            frozenset(
                value
                for value, _ in keys
                if value in self.model_numbers or value in exact or value.as_integer_ratio() in self.proved
            ),
        )

    def _definitions_for(self, sides: list[Node]) -> dict[Node, Node]:
        found: dict[Node, Node] = {}
        pending = list(sides) if self.definitions else []
        while pending and len(found) < 30:
            for part in t.walk(pending.pop()):
                call = call_of(part)
                for term in (part, call[0]) if call else (part,) if is_term(part) else ():
                    if term not in found and term in self.definitions:
                        found[term] = self.definitions[term]
                        pending.append(found[term])
        return found

    def learn(self, ruling: Ruling, sides: list[Node]) -> None:
        if ruling.resets:
            self.settings = {}
        if ruling.setting:
            name, value = ruling.setting
            self.settings[name] = value
        if ruling.condition:
            self.conditions.append(ruling.condition)
        for key, full in ruling.carried.items():
            self.carried.pop(key, None)
            self.carried[key] = full
        while len(self.carried) > _RECENT_RESULTS:
            del self.carried[next(iter(self.carried))]
        result = literal(sides[1]) if len(sides) == 2 and not literal(sides[0]) else None
        if result and ruling.finding.verdict is Verdict.PROVED and not ruling.carried:
            self.proved.append(abs(result.value).as_integer_ratio())  # pairs compare far faster than fractions
            self.carried.pop(printed(result), None)

    def define(self, chain: Chain) -> None:
        """Note what a chain such as `SE = \\sqrt{...} = 0.03` or `Z \\sim N(0, 1)` defines."""
        first, signs = chain.members[0], [relation.sign for relation in chain.relations]
        if not signs or chain.role == "hypothesis" or any(member.is_question for member in chain.members):
            return
        if signs[0] == "~" and isinstance(first.tree, t.Tuple) and not first.given and (law := chain.members[1].tree):
            for name in (name for name in first.tree.items if isinstance(name, t.Name)):
                self.laws[name.id], self.made_at[name] = law, self.formulas
        count = next((index for index, sign in enumerate(signs) if sign not in ("=", ":=", "approx")), len(signs))
        members = chain.members[: count + 1]
        for index, member in enumerate(members[:-1]):
            if member.tree and is_term(member.tree) and not self._is_the_models(member.tree):
                self._define(
                    member.tree, [later.tree for later in members[index + 1 :] if later.tree and not later.is_list]
                )

    def _define(self, term: Node, values: list[Node]) -> None:
        self.definitions.pop(term, None)
        self.laws.pop(getattr(term, "id", ""), None)
        for value in [*filter(is_closed, values[-1:]), *values[:1]][:1]:
            if term not in t.walk(value) and not contains(value, t.PlusMinus):
                call = call_of(term)
                if call and all(isinstance(name, t.Name) and name.id in t.free_names(value) for name in call[1]):
                    term, value = call[0], t.Compare("=", term, value)
                self.definitions[term], self.made_at[term] = value, self.formulas

    def _is_the_models(self, term: Node) -> bool:
        model = self.model
        names = t.free_names(term)
        return bool(names) and any(
            name in model.variables or name in model.parameters or name in model.constants for name in names
        )
