"""The model that the user has set up, which the dock remembers from one day to the next."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from ...core.errors import SlideBankError
from ...core.files import read_text, user_folder, write_text

FILE = "vision-language-model.json"


class VlmSetup(BaseModel):
    name: str = ""
    url: str | None = None  # of its server
    trust_remote_code: bool = False

    @classmethod
    def read(cls) -> "VlmSetup":
        with suppress(SlideBankError, ValidationError):  # the dialog then asks again
            return cls.model_validate_json(read_text(user_folder(FILE), 1))
        return cls()

    def save(self) -> None:
        with suppress(OSError):  # writing says why it cannot
            user_folder(FILE).parent.mkdir(parents=True, exist_ok=True)
        write_text(user_folder(FILE), self.model_dump_json(), own=True)
