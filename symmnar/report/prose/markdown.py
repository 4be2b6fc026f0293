"""Markdown prose. HTML in it is text like any other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from symmnar.report import blocks as b
from symmnar.syntax.documents import MARKER
from symmnar.syntax.documents.markdown import FRONT_MATTER

_TITLE = re.compile(r"""^title:[ \t]*(["']?)(.+?)\1[ \t]*$""", re.MULTILINE)
_ATTRIBUTES = re.compile(r"[ \t]*\{(?:[#.][\w-][^{}\n]*|-)\}[ \t]*$", re.MULTILINE)


def read_markdown(text: str, *, plain: bool) -> b.Report:
    title: b.Inlines = ()
    if front := FRONT_MATTER.match(text):
        text = text[front.end() :]
        title = [found[2]] if (found := _TITLE.search(front[0])) else ()
    parser = (
        MarkdownIt(options_update={"html": False, "typographer": True})
        .enable(["table", "smartquotes"])
        .disable(["code", "emphasis"] * plain)
    )
    blocks = list(_blocks(SyntaxTreeNode(parser.parse(text)).children))
    match blocks:
        case [b.Heading(1, content), *rest] if not title and not any(_is_section(block) for block in rest):
            promoted = [
                replace(block, level=block.level - 1) if isinstance(block, b.Heading) else block for block in rest
            ]
            return b.Report(promoted, content)
    return b.Report(blocks, title)


def _is_section(block: b.Block) -> bool:
    return isinstance(block, b.Heading) and block.level == 1


def _blocks(nodes: Sequence[SyntaxTreeNode]) -> Iterator[b.Block]:
    for node in nodes:
        match node.type:
            case "paragraph":
                yield b.Paragraph(_inlines(node))
            case "heading":
                yield b.Heading(int(node.tag[1]), _inlines(node))
            case "fence" | "code_block":
                yield b.Paragraph([node.content]) if MARKER.search(node.content) else b.CodeListing(node.content)
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                yield b.ItemList([list(_blocks(item.children)) for item in node.children], start)
            case "blockquote":
                yield b.Box("quote", "", list(_blocks(node.children)))
            case "table":
                header, *rows = (
                    [_inlines(cell) for cell in row.children] for part in node.children for row in part.children
                )
                yield b.Table(header, rows)


def _inlines(parent: SyntaxTreeNode) -> list[b.Inline]:
    content: list[b.Inline] = []
    for node in parent.children:
        match node.type:
            case "text":
                content.append(_ATTRIBUTES.sub("", node.content))
            case "softbreak":
                content.append("\n")
            case "hardbreak":
                content.append(b.LineBreak())
            case "code_inline":
                content.append(b.Styled("code", [node.content]))
            case "em" | "strong":
                content.append(b.Styled("emphasis" if node.type == "em" else "strong", _inlines(node)))
            case "image":
                content.append(b.Styled("quiet", ["[picture: ", *(_inlines(node) or [str(node.attrs["src"])]), "]"]))
            case "link" if (address := str(node.attrs["href"])).startswith("http") and node.markup != "autolink":
                content += [*_inlines(node), b.Styled("quiet", [f" ({address})"])]
            case _:
                content += _inlines(node)
    return content
