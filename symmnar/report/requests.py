"""The analyses that a sheet's comments ask for."""

from collections.abc import Mapping

from symmnar.documents import Request
from symmnar.errors import InputError
from symmnar.model.description import Description
from symmnar.notation.tree import Node
from symmnar.report import blocks as b


def answer_request(request: Request, model: Description, at: Mapping[str, Node], time_limit: float) -> b.Box:
    raise InputError(f"a report cannot answer `{request.command}`", request.place)
