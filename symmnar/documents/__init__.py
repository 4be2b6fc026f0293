"""Files to located formulas and models."""

from symmnar.documents.document import MARKER, Code, Document, Part, Request, SolutionMark
from symmnar.documents.loading import find_files, find_model, read_document, read_documents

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
