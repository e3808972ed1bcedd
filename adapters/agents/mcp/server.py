"""The tools, served by the official SDK."""

import json
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from skills.agents import history_tools, tools  # noqa: F401 (It declares its tools.)
from skills.core.context import Context
from skills.core.errors import Refusal

Asked = ServerRequestContext[Any, Any]
# Called for each request, so that a token stops working the moment that it is revoked.
Admit = Callable[[Asked], Awaitable[Context]]


class _Flat(GenerateJsonSchema):
    """Many models' APIs refuse references and unions in a tool's schema, and every word of it is paid for."""

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _schema(tool: tools.Tool) -> dict[str, Any]:
    whole = tool.arguments.model_json_schema(schema_generator=_Flat)
    properties = {}
    for name, field in whole["properties"].items():
        meant = whole.get("$defs", {}).get(field.pop("$ref", "").rpartition("/")[2], {})
        properties[name] = {
            key: value for key, value in (meant | field).items() if value is not None and key != "title"
        }
    return {"type": "object", "properties": properties, "required": whole.get("required", [])}


def build(admit: Admit) -> Server[Any]:
    listed = [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=_schema(tool),
            annotations=types.ToolAnnotations(
                read_only_hint=not tool.writes, destructive_hint=False, open_world_hint=False
            ),
        )
        for name, tool in tools.TOOLS.items()
    ]

    async def list_tools(asked: Asked, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(asked: Asked, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools.TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. These are: {', '.join(tools.TOOLS)}.")
        try:
            answer = await tools.call(await admit(asked), params.name, params.arguments or {})
        except Refusal as refusal:
            return types.CallToolResult(content=[types.TextContent(type="text", text=str(refusal))], is_error=True)
        # Not as structured content too: Hermes would hand its model both copies.
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=json.dumps(answer, ensure_ascii=False))]
        )

    return Server(
        "hearthkeep",
        version=version("hearthkeep"),
        instructions=tools.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve_stdio(admit: Admit) -> None:
    server = build(admit)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
