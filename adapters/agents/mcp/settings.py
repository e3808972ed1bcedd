"""The [mcp] table."""

from pydantic import BaseModel, ConfigDict, Field

USUAL_PORT = 8478


class McpSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    port: int = Field(0, ge=0, le=65535, description=f"The port on which the bot serves agents, like {USUAL_PORT}.")
    listen: str = Field("127.0.0.1", description="The interface to listen on.")
    address: str = Field(
        "", pattern=r"^(https?://[^\s?#@\"']+)?$", description="Where agents reach that port, if not on this machine."
    )
