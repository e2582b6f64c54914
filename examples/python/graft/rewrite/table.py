"""Nodes as a table, with the columns of `mindspore.rewrite`."""

from collections.abc import Iterable

from graft.rewrite.node import Node


def tabulate(nodes: Iterable[Node]) -> str:
    rows = [["node type", "name", "codes", "arg providers", "target users"], *map(_row, nodes)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _row(node: Node) -> list[str]:
    providers = [[index, (each.get_name(), at)] for index, (each, at) in node.get_arg_providers().items()]
    users = [[index, [(each.get_name(), at) for each, at in edges]] for index, edges in node.get_target_users().items()]
    code = node.get_source_code().partition("\n")[0]
    return [str(node.type), " ".join(node.get_name().split()), code, str(providers), str(users)]
