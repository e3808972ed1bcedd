"""Each profile's model for each job. None is inherited: a profile without a choice has no model."""

from pathlib import Path

from skills.core.app import App
from skills.core.disk import KEYS, write_whole
from skills.core.ports.endpoint import PURPOSES, Endpoint, Purpose
from skills.text.strings import checksum
from store.records import Profile

BUILT_IN = "off"  # A choice that sets aside the operator's setting.


async def chosen(app: App, profile: Profile, purpose: Purpose) -> Endpoint | None:
    """The profile's own choice, or else what the operator's settings give this very profile."""
    async with app.db.read() as tx:
        choice = (await tx.profiles.preferences(profile.id)).get(f"model {purpose}")
        names = [profile.name, *await tx.profiles.aliases(profile.id)]
    if choice == BUILT_IN:
        return None
    given = next(filter(None, (app.options.models.get(name, {}).get(purpose) for name in names)), None)
    endpoint = Endpoint.model_validate(choice) if choice else given
    if choice and endpoint and given and given.key and (given.url, given.model) == (endpoint.url, endpoint.model):
        return given.model_copy(update={"cap": min(given.cap, endpoint.cap)})  # The operator's key, so their cap.
    if endpoint and (path := _key_file(app, profile, endpoint)).exists():
        return Endpoint.model_validate(endpoint.model_dump() | {"key": path.read_text(encoding="utf-8")})
    return endpoint


async def choose(app: App, profile: Profile, purpose: Purpose, endpoint: Endpoint | None) -> None:
    """Set a job's model, and delete any key that no job uses any more."""
    async with app.db.write() as tx:
        choice = endpoint.model_dump(exclude={"key"}) if endpoint else BUILT_IN
        await tx.profiles.prefer(profile.id, f"model {purpose}", choice)
    used = {_key_file(app, profile, each) for name in PURPOSES if (each := await chosen(app, profile, name))}
    for path in set(app.folder(profile, KEYS).glob("model-*")) - used:
        path.unlink()


def save_key(app: App, profile: Profile, endpoint: Endpoint) -> None:
    """Keys stay out of the database, in a file that only the bot's own account can read."""
    if endpoint.key:
        write_whole(_key_file(app, profile, endpoint), endpoint.key.get_secret_value())


def _key_file(app: App, profile: Profile, endpoint: Endpoint) -> Path:
    """Where a key is kept. It is named for the address, so that another provider is never sent this key."""
    return app.folder(profile, KEYS) / f"model-{checksum(endpoint.url)[:16]}"
