from symmnar.checker.general.judging import judge_general
from symmnar.model import read_model, scope
from symmnar.reading.claim import Claim
from symmnar.reading.link import Link
from symmnar.syntax.notation.chains import parse_formula


def claim(formula, model=""):
    description = read_model(model.replace("; ", "\n"))
    (chain,) = parse_formula(formula, scope(description, document=True))
    (relation,) = chain.relations
    left, right = chain.members
    assert left.tree and right.tree, left.fault or right.fault
    return Claim(description, left.tree, relation.sign, right.tree, Link(left, relation, right))


def finding(formula, model=""):
    ruling = judge_general(claim(formula, model))
    return ruling and ruling.finding


def verdict(formula, model=""):
    found = finding(formula, model)
    return found and found.verdict


def lines(text):
    return text.strip().splitlines()


def rows(text):
    return [tuple(part.strip() for part in line.split(":::")) for line in lines(text)]
