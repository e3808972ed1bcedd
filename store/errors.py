class StoreError(Exception):
    """The database cannot be used. The message names the cause and the cure."""


class DiskFull(StoreError):
    def __str__(self) -> str:
        return "The disk is full. Nothing was lost. Free some space, then try again."
