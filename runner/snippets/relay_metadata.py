"""Reads operators' attributes from the METADATA section of Relay text before version 0.0.5."""

import json
import re
from typing import Any

# The section writes a number and a node's index alike. These fields always hold an index.
_NODE_FIELDS = re.compile(
    r"channels|units|strides|(output_)?padding|dilation|(kernel|pool|output)_size|(new)?shape|axes"
)


def inline_attributes(program: str, following: str) -> str:
    """Replace each ``meta[relay.attrs.X][n]``. A damaged section leaves the text as it is."""
    section = re.search(r"METADATA:?(?: \*/)?\s*(?=\{)", following)
    if not section:
        return program
    try:
        graph = json.JSONDecoder().raw_decode(following, section.end())[0]
        nodes, root = graph["nodes"], graph["nodes"][graph["root"]]
        tables = dict(zip(root["keys"], root["data"], strict=True))
        return re.sub(
            r"meta\[(relay\.attrs\.\w+)\]\[(\d+)\]",
            lambda found: _attributes(nodes, nodes[tables[found[1]]]["data"][int(found[2])]),
            program,
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return program


def _attributes(nodes: list[Any], own: int) -> str:
    listed = {index for node in nodes for index in node.get("data", ())}
    written = []
    for field, value in nodes[own]["attrs"].items():
        # Any other field holds an index if it leads to a later node that nothing else holds.
        unclaimed = value.isdigit() and own < int(value) < len(nodes) and int(value) not in listed
        if _NODE_FIELDS.fullmatch(field) or (
            unclaimed and nodes[int(value)]["type_key"] == "Array" and field != "groups"
        ):
            if value != "0":
                written.append(f"{field}={_node(nodes, int(value))}")
        elif re.fullmatch(r"-?\d+(\.\d*)?(e[-+]?\d+)?", value):
            written.append(f"{field}={value}" + ("" if value.lstrip("-").isdigit() else "f"))
        elif value:
            written.append(f"{field}={json.dumps(value)}")
    return ", ".join(written)


def _node(nodes: list[Any], index: int) -> str:
    node = nodes[index]
    if node["type_key"] == "Array":
        return f"[{', '.join(_node(nodes, item) for item in node.get('data', ()))}]"
    return str(node["attrs"]["value"])
