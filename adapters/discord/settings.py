"""The [discord] table of hearthkeep.toml."""

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, SecretStr


class DiscordSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    token: SecretStr | None = Field(None, description="The bot's token. Discord is off without one.")
    users: list[PositiveInt] = Field([], description="Ids of the accounts that may join.")
    servers: list[PositiveInt] = Field([], description="Ids of the servers whose members may all join.")
    channels: list[PositiveInt] = Field(
        [], description="Ids of the channels where dropped files are read. They need the Message Content intent."
    )
    cards_at_once: int = Field(5, ge=1, le=25, description="How many review cards a person has out at a time.")

    @property
    def configured(self) -> bool:
        return bool(self.token and self.token.get_secret_value().strip())
