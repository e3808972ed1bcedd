"""The settings that product rules depend on."""

from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, field_validator

from skills.core.ports.endpoint import Endpoint, Purpose


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    data: Path = Field(description="The folder that holds all state. Set it with HEARTHKEEP_DATA.")
    largest_upload_mb: int = Field(20_000, gt=0, description="The largest file that is taken from chat or the page.")
    uploads_per_hour: int = Field(30, gt=0, description="How many files one profile may send in an hour.")
    keep_originals: bool = Field(False, description="Keep uploads after they are read, as an audit trail.")
    time_zone: str = Field("UTC", description="The time zone of people who have not set their own.")
    multilingual: Literal["auto", "always", "never"] = Field(
        "auto", description="When to use the multilingual model, a 480 MB download: auto, always or never."
    )
    dream_every_days: int = Field(7, ge=0, description="How often consolidation runs. 0 is only on demand.")
    skill_stale_days: int = Field(14, gt=0, description="An unused skill goes stale after this many days.")
    skill_archive_days: int = Field(30, gt=0, description="An unused skill is archived after this many days.")
    models: dict[str, dict[Purpose, Endpoint]] = Field({}, description="Chat models, by profile and job.")
    model_servers: dict[str, str] = Field(
        {}, description="Addresses of model servers that members may choose, by name."
    )

    @field_validator("time_zone")
    @classmethod
    def _is_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("write a time zone like Europe/London") from None
        return name
