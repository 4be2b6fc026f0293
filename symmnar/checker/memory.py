"""What a document has established so far: settings, conditions, definitions and rounded results."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from symmnar.checker.link import Context, Ruling
from symmnar.checker.shapes import is_closed, is_term, literal, literals
from symmnar.model.description import Description, Named, Table
from symmnar.notation import tree as t
from symmnar.notation.chains import Chain
from symmnar.notation.tree import Node
from symmnar.verdict import Verdict

_RECENT_RESULTS = 40  # a later decimal that merely looks like an older result is another number
_RECENT_PARAGRAPHS = 8
_RECENT_CONDITIONS = 12


@dataclass
class Memory:
    """Starts afresh with each model."""

    model: Description
    at: Mapping[str, Node]
    paragraph: int = 0
    settings: dict[str, Node] = field(default_factory=dict)
    stale: dict[str, Node] = field(default_factory=dict)
    conditions: deque[Node] = field(default_factory=lambda: deque(maxlen=_RECENT_CONDITIONS))
    definitions: dict[Node, tuple[Node, int]] = field(default_factory=dict)
    laws: dict[str, Node] = field(default_factory=dict)
    carried: dict[Fraction, Fraction] = field(default_factory=dict)
    proved: deque[Fraction] = field(default_factory=lambda: deque(maxlen=_RECENT_RESULTS))
    names: frozenset[str] = frozenset()  # `pi` and `e`, once the text uses them as names

    def __post_init__(self) -> None:
        trees = [*self.model.constants.values(), *self.at.values(), *(fact.event for fact in self.model.facts)]
        for case in (case for factor in self.model.factors for case in factor.cases):
            if isinstance(case.law, Table):
                trees += [entry for _, entry in case.law.entries]
            else:
                trees += case.law.arguments if isinstance(case.law, Named) else [case.law.expression]
        self.model_numbers = {number.value for tree in trees for number in literals(tree)}

    def enter(self, paragraph: int) -> None:
        if paragraph != self.paragraph:
            self.paragraph = paragraph
            self.stale |= self.settings
            self.settings = {}
            self.conditions.clear()

    def context(self, sides: list[Node], provisos: tuple[Node, ...]) -> Context:
        values = {number.value for side in sides for number in literals(side)}
        settings = {**self.at, **self.settings}
        exact = {number.value for setting in settings.values() for number in literals(setting)}
        definitions = self._definitions_for(sides)
        names = {name for side in (*sides, *definitions.values()) for name in t.free_names(side)}
        return Context(
            settings,
            {name: value for name, value in self.stale.items() if name not in settings},
            tuple(self.conditions),
            provisos,
            definitions,
            frozenset(term for term in definitions if self.paragraph - self.definitions[term][1] > _RECENT_PARAGRAPHS),
            {name: self.laws[name] for name in names if name in self.laws},
            {value: self.carried[value] for value in values if value in self.carried},
            frozenset(
                value for value in values if value in self.model_numbers or value in self.proved or value in exact
            ),
        )

    def _definitions_for(self, sides: list[Node]) -> dict[Node, Node]:
        found: dict[Node, Node] = {}
        pending = list(sides) if self.definitions else []
        while pending and len(found) < 30:
            for part in t.walk(pending.pop()):
                if part not in found and is_term(part) and part in self.definitions:
                    found[part] = self.definitions[part][0]
                    pending.append(found[part])
        return found

    def learn(self, ruling: Ruling, sides: list[Node]) -> None:
        if ruling.resets:
            self.settings = {}
        if ruling.setting:
            name, value = ruling.setting
            self.settings[name] = value
        if ruling.condition:
            self.conditions.append(ruling.condition)
        self.carried |= ruling.carried
        result = literal(sides[1]) if len(sides) == 2 and not literal(sides[0]) else None
        if result and ruling.finding.verdict is Verdict.PROVED and not ruling.carried:
            self.proved.append(abs(result.value))
            self.carried.pop(abs(result.value), None)

    def define(self, chain: Chain) -> None:
        """Note what a chain such as `SE = \\sqrt{...} = 0.03` or `Z \\sim N(0, 1)` defines."""
        term = chain.members[0].tree
        if term is None or not chain.relations or chain.role == "hypothesis":
            return
        signs = [relation.sign for relation in chain.relations]
        if signs[0] == "~":
            if isinstance(term, t.Tuple) and not chain.members[0].given and (law := chain.members[1].tree):
                self.laws |= {name.id: law for name in term.items if isinstance(name, t.Name)}
            return
        if not is_term(term) or self._is_the_models(term):
            return
        count = next((index for index, sign in enumerate(signs) if sign not in ("=", ":=", "approx")), len(signs))
        members = chain.members[1 : count + 1]
        values = [member.tree for member in members if member.tree and not member.is_list]
        if count:
            self.definitions.pop(term, None)
            self.laws.pop(getattr(term, "id", ""), None)
        if values and not any(member.is_question for member in members):
            value = values[-1] if is_closed(values[-1]) else values[0]
            if term not in t.walk(value) and not any(isinstance(part, t.PlusMinus) for part in t.walk(value)):
                self.definitions[term] = (value, self.paragraph)

    def _is_the_models(self, term: Node) -> bool:
        model = self.model
        names = t.free_names(term)
        return bool(names) and any(
            name in model.variables or name in model.parameters or name in model.constants for name in names
        )
