r"""What a document means by its letters. All guessing is done here, and each guess is a hypothesis that can be listed.

>>> from symmnar.errors import Place
>>> from symmnar.syntax.notation import Lexicon
>>> from symmnar.syntax.source import Excerpt, Formula
>>> claim = Formula(Excerpt.verbatim("|k| = -k", Place("notes.md")), after=" if ")
>>> condition = Formula(Excerpt.verbatim("k < 0", Place("notes.md")), before=" if ", after=".")
>>> first, _ = passages([claim, condition], Lexicon(document=True))
>>> [said.fact.text for said in first.trailing]
['k < 0']
"""

from symmnar.reading.passage import Passage
from symmnar.reading.scope import Scope
from symmnar.reading.walking import passages

__all__ = ["Passage", "Scope", "passages"]
