"""The SQLite file of a bank. docs/bank-format.md describes it."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError
from shapely.errors import ShapelyError

from ..core.errors import SlideBankError
from . import migrations
from .records import Anchor
from .work import KINDS, STEPS, Step

FORMAT = 3
APPLICATION_ID = 0x534C424B  # "SLBK"
TABLES = (
    "CREATE TABLE parts (name TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE anchors (id TEXT PRIMARY KEY, origin TEXT NOT NULL, record TEXT NOT NULL)",
    "CREATE TABLE images (id TEXT PRIMARY KEY, anchor TEXT NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, record TEXT NOT NULL)",
    "CREATE TABLE revision (number INTEGER NOT NULL)",
)
SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    {";".join(TABLES)};
    INSERT INTO revision VALUES (0);
    COMMIT;
"""
DIGEST = "digest"  # the part that sums the evidence up for a study
UNDONE = "undone "  # before the kind of a step that redo can bring back
IS_STEP, IS_UNDONE = f"kind IN {(*STEPS, *migrations.OLD_STEPS)}", f"kind GLOB '{UNDONE}*'"
REVIEWED = "SELECT coalesce(json_extract(record, '$.anchor'), '') FROM main.entries WHERE kind GLOB '*review'"
REPORTED = "SELECT atom FROM main.entries, json_tree(record) WHERE kind = 'report' AND key = 'id' AND atom NOT NULL"
NOT_UTF8 = "That text holds a byte that is not UTF-8; type it again, or save its file as UTF-8."
M = TypeVar("M", bound=BaseModel)
CAUSES = {
    sqlite3.SQLITE_FULL: "cannot be saved, since the disk is full; what it held is kept",
    sqlite3.SQLITE_IOERR: "cannot be read or saved; the disk may be full, over its quota or disconnected",
    sqlite3.SQLITE_READONLY: "is read-only; copy it to a folder that you can write to",
    sqlite3.SQLITE_BUSY: "is locked by another program; close that and try again",
    sqlite3.SQLITE_NOTADB: "is not a bank; build one from a slide (`slidebank build`)",
    sqlite3.SQLITE_CORRUPT: "is damaged or cut off; copy it again, or move it away and build anew",
}


def _explained(path: Path, error: sqlite3.Error) -> SlideBankError:
    cause = CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, f"cannot be used as a bank: {error}")
    return SlideBankError(f"{path.name} {cause}.")


class Store:
    """Each call is one short transaction with a rollback journal, which threads, processes and shares can all bear."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # What was parsed last, by its row. A step of the user's changes one row of thousands.
        self._anchors, self._steps = dict[str, Anchor](), dict[tuple[Any, ...], Step]()
        if not path.is_file():
            raise SlideBankError(f"There is no bank at {path}.")
        with self._connect() as database:
            application, version = (
                database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
            )
            schema = database.execute("SELECT type, sql FROM sqlite_master").fetchall()
        if application != APPLICATION_ID:
            raise SlideBankError(f"{path.name} is not a bank; build one from a slide (`slidebank build`).")
        if version > FORMAT:
            raise SlideBankError(f"{path.name} has the newer bank format {version}; upgrade napari-slidebank.")
        # A trigger or a view would run a stranger's SQL each time the bank is used.
        if {kind for kind, _ in schema} - {"table", "index"} or set(TABLES) - {sql for _, sql in schema}:
            raise SlideBankError(f"{path.name} has other tables than a bank's, so it is damaged or was tampered with.")

    @classmethod
    def create(cls, path: Path) -> "Store":
        try:
            with closing(sqlite3.connect(path)) as database:
                database.executescript(SCHEMA)
        except sqlite3.Error as error:
            raise _explained(path, error) from error
        return cls(path)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        # Not "file://host/share", which SQLite refuses: a UNC path goes after an empty host.
        address = self.path.absolute().as_uri().replace("file://", "file:////", str(self.path).startswith("\\\\"))
        try:
            with closing(sqlite3.connect(f"{address}?mode=rw", uri=True, timeout=60)) as database, database:
                database.execute("PRAGMA trusted_schema = OFF")
                database.execute("PRAGMA secure_delete = ON")  # a note that was taken back must not travel with it
                yield database
        except sqlite3.Error as error:
            raise _explained(self.path, error) from error

    @contextmanager
    def _change(self, evidence: bool = True) -> Iterator[sqlite3.Connection]:
        with self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            if evidence:
                database.execute("UPDATE revision SET number = number + 1")
                database.execute("DELETE FROM parts WHERE name = ?", (DIGEST,))
            yield database

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._connect() as database:
            return database.execute(f"SELECT {query}", values).fetchall()

    def _parse(self, model: type[M], text: str | bytes) -> M:
        try:
            return model.model_validate_json(text)
        except ValidationError as error:
            raise SlideBankError(f"{self.path.name} holds a damaged {model.__name__} record.") from error

    def revision(self) -> int:
        """A number that changes whenever the evidence does."""
        return int(self._select("total(number) FROM revision")[0][0])

    def put(self, parts: Mapping[str, bytes | BaseModel], *, evidence: bool = True) -> None:
        rows = [(name, data if isinstance(data, bytes) else data.model_dump_json()) for name, data in parts.items()]
        with self._change(evidence) as database:
            database.executemany("INSERT OR REPLACE INTO parts VALUES (?, ?)", rows)

    def remove(self, prefix: str) -> None:
        with self._change() as database:
            database.execute("DELETE FROM parts WHERE name GLOB ?", (f"{prefix}*",))

    def copy_from(self, other: "Store", prefix: str) -> None:
        with self._connect() as database:
            database.execute("ATTACH ? AS other", (str(other.path),))
            copying = "INSERT OR IGNORE INTO main.parts SELECT * FROM other.parts WHERE name GLOB ?"
            database.execute(copying, (f"{prefix}*",))

    def names(self, prefix: str = "") -> set[str]:
        return {name for (name,) in self._select("CAST(name AS TEXT) FROM parts WHERE name GLOB ?", f"{prefix}*")}

    def find(self, name: str) -> bytes | None:
        rows = self._select("CAST(data AS BLOB) FROM parts WHERE name = ?", name)
        return bytes(rows[0][0]) if rows else migrations.missing_part(name)

    def get(self, name: str) -> bytes:
        if (data := self.find(name)) is None:
            raise SlideBankError(f"{self.path.name} lacks its {name}; build it again.")
        return data

    def each(self, prefix: str) -> Iterator[bytes]:
        with self._connect() as database:
            query = "SELECT CAST(data AS BLOB) FROM parts WHERE name GLOB ? ORDER BY name"
            yield from (data for (data,) in database.execute(query, (f"{prefix}*",)))

    def record(self, name: str, model: type[M]) -> M:
        return self._parse(model, self.get(name))

    def find_record(self, name: str, model: type[M]) -> M | None:
        return None if (data := self.find(name)) is None else self._parse(model, data)

    def anchors(self) -> list[Anchor]:
        known, rows = self._anchors, self._select("record FROM anchors ORDER BY id")
        parsed = {text: known.get(text) or self._parse(Anchor, migrations.anchor_json(text)) for (text,) in rows}
        self._anchors = parsed
        return list(parsed.values())

    def image(self, item: str) -> bytes | None:
        """The JPEG of an anchor or a patch."""
        rows = self._select("CAST(data AS BLOB) FROM images WHERE id = ?", item)
        return bytes(rows[0][0]) if rows else None

    def image_names(self) -> set[str]:
        return {name for (name,) in self._select("id FROM images")}

    def put_images(self, images: Mapping[str, bytes]) -> None:
        with self._change(evidence=False) as database:
            _put_images(database, images)

    def add_anchors(self, anchors: Sequence[tuple[Anchor, Mapping[str, bytes]]]) -> None:
        with self._change() as database:
            for anchor, images in anchors:
                row = (anchor.id, anchor.origin, anchor.model_dump_json())
                database.execute("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?)", row)
                _put_images(database, images)

    def append(self, kind: str, record: BaseModel) -> None:
        """Keep an answer, a report or the like, which leaves the evidence as it is."""
        with self._change(evidence=False) as database:
            database.execute("INSERT INTO entries (kind, record) VALUES (?, ?)", (kind, _json(record)))

    def entries(self, kind: str, model: type[M], last: int = -1) -> list[M]:
        """The entries of a kind, oldest first; only the `last` few if that is given."""
        rows = self._select("record FROM entries WHERE kind = ? ORDER BY id DESC LIMIT ?", kind, last)
        return [self._parse(model, record) for (record,) in reversed(rows)]

    def add_step(self, *steps: Step) -> None:
        """The one way in for the user's work. What was undone can then no longer be redone."""
        if not (rows := [(KINDS[type(step)], _json(step)) for step in steps]):
            return
        with self._change() as database:
            database.execute(f"PRAGMA user_version = {FORMAT}")  # an earlier release would pass over the step
            database.execute(f"DELETE FROM entries WHERE {IS_UNDONE}")
            database.executemany("INSERT INTO entries (kind, record) VALUES (?, ?)", rows)

    def steps(self, *, undone: bool = False) -> list[Step]:
        known = self._steps
        rows = self._select(f"id, kind, record FROM entries WHERE {IS_UNDONE if undone else IS_STEP} ORDER BY id")
        parsed = {row: known.get(row) or self._step(*row[1:]) for row in rows}
        if not undone:  # a step of an old kind is read with the build's parts, which a rebuild changes
            self._steps = {row: step for row, step in parsed.items() if row[1] in STEPS}
        return list(parsed.values())

    def stored_steps(self, *, undone: bool = False) -> list[tuple[str, str]]:
        """The kind and the JSON of each."""
        return self._select(f"kind, record FROM entries WHERE {IS_UNDONE if undone else IS_STEP} ORDER BY id")

    def _step(self, kind: str, record: str) -> Step:
        if model := STEPS.get(kind := kind.removeprefix(UNDONE)):
            return self._parse(model, record)
        with suppress(ValueError, ShapelyError):
            if kind in migrations.OLD_STEPS:
                return migrations.old_step(record, self.find)
        raise SlideBankError(f"{self.path.name} holds a damaged entry.")

    def undo(self) -> Step | None:
        return self._rename_step(f"{IS_STEP} ORDER BY id DESC", UNDONE)

    def redo(self) -> Step | None:
        return self._rename_step(f"{IS_UNDONE} ORDER BY id", "")

    def _rename_step(self, first_of: str, prefix: str) -> Step | None:
        with self._change() as database:
            if not (row := database.execute(f"SELECT id, kind, record FROM entries WHERE {first_of}").fetchone()):
                return None
            database.execute("UPDATE entries SET kind = ? WHERE id = ?", (prefix + row[1].removeprefix(UNDONE), row[0]))
            return self._step(*row[1:])

    def remove_step(self, step: Step) -> None:
        """Take one step out of the log for good, whether it stands or was undone."""
        with self._change() as database:
            query = f"SELECT id, kind, record FROM entries WHERE {IS_STEP} OR {IS_UNDONE} ORDER BY id DESC"
            rows = database.execute(query).fetchall()
            found = next((number for number, *stored in rows if self._step(*stored) == step), None)
            database.execute("DELETE FROM entries WHERE id = ?", (found,))

    def take_over(self, rebuilt: "Store", examined: str | None) -> None:
        """Swap in a rebuild's evidence in one transaction.

        Entries stay, with the anchors that the user drew or reviewed and the pictures that reports show. Reviews
        go on speaking only of the region that was `examined` so far.
        """
        with self._connect() as database:
            database.execute("ATTACH ? AS new", (str(rebuilt.path),))
            for statement in (
                "BEGIN IMMEDIATE",
                f"PRAGMA main.user_version = {FORMAT}",
                "UPDATE main.revision SET number = number + 1",
                "DELETE FROM main.parts",
                f"DELETE FROM main.anchors WHERE origin != 'user' AND id NOT IN ({REVIEWED})",
                "DELETE FROM main.images WHERE anchor NOT IN (SELECT id FROM main.anchors) AND anchor != 'star' "
                f"AND id NOT IN ({REPORTED})",
                "INSERT INTO main.parts SELECT * FROM new.parts",
                "INSERT OR REPLACE INTO main.anchors SELECT * FROM new.anchors",
                "INSERT OR REPLACE INTO main.images SELECT * FROM new.images",
            ):
                database.execute(statement)
            database.execute(
                "UPDATE main.entries SET record = json_set(record, '$.within', ?) WHERE kind GLOB '*review' "
                "AND coalesce(json_extract(record, '$.anchor'), json_extract(record, '$.within')) IS NULL "
                "AND NOT coalesce(json_extract(record, '$.withdrawn'), 0)",
                (examined,),
            )


def _json(record: BaseModel) -> str:
    try:
        return record.model_dump_json()
    except PydanticSerializationError as error:
        raise SlideBankError(NOT_UTF8) from error


def _put_images(database: sqlite3.Connection, images: Mapping[str, bytes]) -> None:
    rows = [(item, item.partition("/")[0], data) for item, data in images.items()]
    database.executemany("INSERT OR REPLACE INTO images VALUES (?, ?, ?)", rows)
