from functools import cache

from symmnar.model import read_model, resolve, scope
from symmnar.routes import exact
from symmnar.syntax.notation import parse_expression


@cache
def model(text):
    return read_model(text.replace("; ", "\n"))


def ask(text, query, **options):
    description = model(text)
    return exact.evaluate(description, resolve(description, parse_expression(query, scope(description))), **options)
