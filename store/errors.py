class StoreError(Exception):
    """The database cannot be used. The message names the cause and the cure."""


class DiskFull(StoreError):
    def __str__(self) -> str:
        return "The disk is full. Nothing was lost. Free some space, then try again."


class Damaged(StoreError):
    def __str__(self) -> str:
        return "The database is damaged. The operator can run `hearthkeep doctor`, and restore a backup."
