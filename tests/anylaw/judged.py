from symmnar import anylaw
from symmnar.model import read_model, scope
from symmnar.syntax.notation.chains import parse_formula


def finding(formula, model=""):
    description = read_model(model.replace("; ", "\n"))
    (chain,) = parse_formula(formula, scope(description, document=True))
    (relation,) = chain.relations
    left, right = chain.members
    assert left.tree and right.tree, left.fault or right.fault
    return anylaw.judge(description, left.tree, relation.sign, right.tree)


def verdict(formula, model=""):
    found = finding(formula, model)
    return found and found.verdict


def lines(text):
    return text.strip().splitlines()


def rows(text):
    return [tuple(part.strip() for part in line.split(":::")) for line in lines(text)]
