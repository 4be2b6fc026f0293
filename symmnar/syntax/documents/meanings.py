"""What each macro means. A group ends meanings, and a branch that may not be taken puts them in doubt."""

from collections import Counter
from dataclasses import dataclass, field

from symmnar.syntax.documents.definitions import Macro
from symmnar.syntax.documents.typesetting import IN_DOUBT

_Meanings = dict[str, Macro | None]


@dataclass
class _Branches:
    before: _Meanings = field(default_factory=dict)  # of each name that a branch has changed
    after: list[_Meanings] = field(default_factory=list)


class Meanings:
    def __init__(self, macros: dict[str, Macro]) -> None:
        self.macros = dict(macros)
        self.open: Counter[str] = Counter()  # groups, by what opened them
        self._groups: list[tuple[str, _Meanings]] = []  # each with what its end restores
        self._saved_by: dict[str, list[_Meanings]] = {}
        self._branches: list[_Branches] = []

    @property
    def innermost(self) -> str:
        return self._groups[-1][0] if self._groups else ""

    @property
    def depth(self) -> int:
        return len(self._groups)

    def command(self, name: str) -> str:
        """The command of LaTeX's that a name stands for, or nothing if it is a macro."""
        macro = self.macros.get(name)
        return name if macro is None else macro.body if macro.primitive else ""

    def define(self, name: str, macro: Macro | None, *, is_global: bool = False) -> None:
        if is_global:
            for saved in self._saved_by.pop(name, ()):
                saved.pop(name, None)
        elif self._groups and name not in (saved := self._groups[-1][1]):
            saved[name] = self.macros.get(name)
            self._saved_by.setdefault(name, []).append(saved)
        self._change(name, macro)

    def open_group(self, opener: str) -> None:
        self._groups.append((opener, {}))
        self.open[opener] += 1

    def close_group(self, opener: str) -> None:
        """End the innermost group that `opener` opened, and any left open inside it."""
        count = self.open[opener]
        while count and self.open[opener] == count:
            closed, saved = self._groups.pop()
            self.open[closed] -= 1
            for name, macro in saved.items():
                self._change(name, macro)

    def forget_groups(self, depth: int) -> None:
        """For groups that were opened by mistake: their definitions stay."""
        while len(self._groups) > depth:
            self.open[self._groups.pop()[0]] -= 1

    def open_branches(self) -> None:
        self._branches.append(_Branches())

    def next_branch(self) -> None:
        branches = self._branches[-1]
        branches.after.append({name: self.macros.get(name) for name in branches.before})
        for name, macro in branches.before.items():
            self._change(name, macro)

    def close_branches(self) -> None:
        self.next_branch()
        branches = self._branches.pop()
        outcomes = branches.after if branches.after[1:] else [*branches.after, {}]
        for name, before in branches.before.items():
            self._change(name, _agreed(name, {outcome.get(name, before) for outcome in outcomes}))

    def _change(self, name: str, macro: Macro | None) -> None:
        if self._branches:
            self._branches[-1].before.setdefault(name, self.macros.get(name))
        if macro:
            self.macros[name] = macro
        else:
            self.macros.pop(name, None)


def _agreed(name: str, meanings: set[Macro | None]) -> Macro | None:
    """A name that only one branch defines can be used only if that branch was taken."""
    macros = [macro for macro in meanings if macro]
    if len(macros) == 1 and not (macros[0].renews and None in meanings):
        return macros[0]
    if not macros or name.endswith("}"):
        return None
    is_switch = all(macro.primitive and macro.body.startswith(r"\if") for macro in macros)
    return Macro(r"\ifunknown", primitive=True) if is_switch else Macro(IN_DOUBT + " ")
