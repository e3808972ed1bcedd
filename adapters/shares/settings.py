"""The `[shares]` settings."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field


class ShareSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    browser: Path | None = Field(
        default=None,
        description="The Chromium or Chrome program that opens share links. "
        "Without it, the one on the PATH is used, or else Playwright's own.",
    )
    time_limit: float = Field(default=90, gt=0, description="The seconds that one share may take to load and read.")
    idle_time: float = Field(default=60, ge=0, description="The seconds after which an unused browser is closed.")
