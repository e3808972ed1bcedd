"""What an import's task holds: its files, its options and the answers to its questions."""

from pydantic import Field

from skills.core.jobs import Consent, Payload


class ImportFile(Payload):
    path: str
    name: str
    ours: bool  # The bot's own copy of an upload, which is deleted once it has been read.
    digest: str


class ImportOptions(Consent):
    after: str | None = None  # As YYYY-MM-DD.
    before: str | None = None
    limit: int | None = None
    dry_run: bool = False
    no_distil: bool = False
    account: str | None = None
    example: bool = False
    report: str | None = None  # The path to write it to.
    pasted: bool = False


class ImportPayload(ImportOptions):
    files: list[ImportFile] = Field(default_factory=list)

    @property
    def uploads(self) -> list[ImportFile]:
        return [each for each in self.files if each.ours]


class ImportAnswers(Payload):
    answered_never: bool = False
    answered_trial: bool = False
    answered_account: bool = False
    account: str | None = None

    @classmethod
    def to(cls, question: str, account: str | None) -> "ImportAnswers":
        return cls.model_validate({f"answered_{question}": True} | ({"account": account} if account else {}))

    def cover(self, question: str) -> bool:
        return bool(getattr(self, f"answered_{question}"))


class RestoreAnswer(Payload):
    """Whether the decisions and settings in a Hearthkeep export stand. None until the person has said."""

    trusted: bool | None = None
