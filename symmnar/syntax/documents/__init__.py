"""Files to located formulas and models."""

from symmnar.syntax.documents.document import MARKER, Code, Document, Part, Request, SolutionMark
from symmnar.syntax.documents.loading import find_files, find_model, read_document, read_documents

__all__ = [
    "MARKER",
    "Code",
    "Document",
    "Part",
    "Request",
    "SolutionMark",
    "find_files",
    "find_model",
    "read_document",
    "read_documents",
]
