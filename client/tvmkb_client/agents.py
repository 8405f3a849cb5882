"""`tvmkb mcp`: the site's API as tools for a coding agent, over standard input and output."""

import argparse
from collections.abc import Callable
from functools import wraps
from typing import Any

from tvmkb_client.address import add_site_option
from tvmkb_client.failures import BAD_INPUT, Failure, reading_replies_of
from tvmkb_client.lookups import Lookups
from tvmkb_client.site import Site

_INSTRUCTIONS = (
    "Apache TVM renamed much of its API from 0.20 to 0.27, and dropped Relay. Look a name up or "
    "port code before trusting your memory, and run code to prove it. Only a fix whose evidence "
    "is 'verified' was run; a report's outcome is hearsay."
)


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tvmkb mcp", description="Serve tvmkb's tools to a coding agent, by MCP on stdio."
    )
    add_site_option(parser)
    return parser


def main(arguments: list[str]) -> int:
    options = parser().parse_args(arguments)
    try:
        from mcp.server import MCPServer
        from mcp.types import ToolAnnotations

        from tvmkb_client.agent_runs import RunTools
    except ImportError:
        return Failure(BAD_INPUT, "this needs the MCP SDK: pip install 'mcp>=2.3,<3'").report()
    try:
        tools = RunTools(Site(options.site))
    except Failure as failure:
        return failure.report()
    server = MCPServer("tvmkb", instructions=_INSTRUCTIONS, log_level="WARNING")
    for tool in Lookups(tools.site).all():
        server.tool(annotations=ToolAnnotations(read_only_hint=True))(_reporting(tool, tools.site))
    for tool in (tools.run_snippet, tools.port_code):
        server.tool()(_reporting(tool, tools.site))
    server.run()
    return 0


def _reporting(tool: Callable[..., Any], site: Site) -> Callable[..., Any]:
    """The tool, with its failures in the form that the agent is shown."""
    from mcp.server.mcpserver.exceptions import ToolError

    @wraps(tool)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            with reading_replies_of(site.url):
                return tool(*args, **kwargs)
        except Failure as failure:
            raise ToolError(str(failure)) from None

    return call
