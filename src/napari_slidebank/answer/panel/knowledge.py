"""The knowledge base: text files cut into passages, embedded, and searched."""

import hashlib
import io
import logging
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...core.errors import SlideBankError
from ...core.files import read_bytes, read_text, replacing, user_folder
from ...core.progress import Monitor, Notice
from .records import Passage
from .zoo import Zoo

SHIPPED = Path(__file__).with_name("knowledge.md")
SHIPPED_SOURCE = "built-in notes (model-written)"
SUFFIXES = (".txt", ".md", ".markdown", ".pdf")
LARGEST_FILE_MB = 100
PASSAGE_CHARACTERS = 500
MOST_PASSAGES = 50_000
BATCH = 64
Embeddings = NDArray[np.float32]


class KnowledgeBase:
    """Nothing is read or loaded before the first search."""

    def __init__(self, zoo: Zoo, monitor: Monitor) -> None:
        self.zoo, self._monitor = zoo, monitor
        self._files = _files_in(zoo.knowledge) if zoo.knowledge else {}

    def search(self, texts: Sequence[str], count: int) -> list[list[Passage]]:
        """The passages nearest to each text, nearest first."""
        if not texts:
            return []
        passages, embeddings = self._index
        return [
            [passages[i].model_copy(update={"similarity": round(float(row[i]), 3)}) for i in np.argsort(-row)[:count]]
            for row in self._embed(texts) @ embeddings.T
        ]

    @cached_property
    def _index(self) -> tuple[list[Passage], Embeddings]:
        documents = []
        for source, path in [(SHIPPED_SOURCE, SHIPPED), *self._files.items()]:
            self._monitor.step("Reading the knowledge base")
            if passages := read_passages(path, source):
                documents.append(passages)
            else:
                self._monitor.emit(Notice(f"{source} has no text and is left out; a scan needs text recognition."))
            if sum(map(len, documents)) > MOST_PASSAGES:
                raise SlideBankError(f"The knowledge folder has more than the limit of {MOST_PASSAGES:,} passages.")
        return [passage for one in documents for passage in one], np.concatenate(list(map(self._cached, documents)))

    def _cached(self, passages: list[Passage]) -> Embeddings:
        """A document is embedded once, and again when its text changes."""
        texts = [passage.text for passage in passages]
        digest = hashlib.sha256("\n".join([self.zoo.embedder, *texts]).encode()).hexdigest()
        path = user_folder("knowledge") / f"{digest[:32]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path), np.float32)
        batches = []
        for start in range(0, len(texts), BATCH):
            self._monitor.step("Indexing the knowledge base", start, len(texts))
            batches.append(self._embed(texts[start : start + BATCH]))
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, own=True) as scratch:
            np.save(scratch, embeddings := np.concatenate(batches))
        return embeddings

    def _embed(self, texts: Sequence[str]) -> Embeddings:
        from ...models.text import load_embedder

        return load_embedder(self.zoo.embedder).embed(texts)


def _files_in(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise SlideBankError(f"There is no knowledge folder at {folder}.")
    found = {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES and path.is_file()
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    }
    if not found:
        raise SlideBankError(f"{folder} holds no text, Markdown or PDF file.")
    return found


def read_passages(path: Path, source: str) -> list[Passage]:
    if path.suffix.lower() != ".pdf":
        return [Passage(source=source, text=text) for text in chunks(read_text(path, LARGEST_FILE_MB))]
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    file = io.BytesIO(read_bytes(path, LARGEST_FILE_MB))
    try:
        pages = [page.extract_text() for page in PdfReader(file).pages]
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise SlideBankError(f"{source} cannot be read as a PDF; it may be damaged or need a password.") from error
    return [
        Passage(source=f"{source}, page {number}", text=text)
        for number, page in enumerate(pages, 1)
        for text in chunks(re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", page))
    ]


def chunks(text: str) -> Iterator[str]:
    """Paragraphs and list items, without headings or comments. A long one is cut between sentences."""
    text = "\n".join(unicodedata.normalize("NFKC", text).splitlines())
    text = re.sub(r"<!--.{0,2000}?-->|^#{1,6} [^\n]*", "\n", text, flags=re.DOTALL | re.MULTILINE)
    for paragraph in re.split(r"\n[ \t]*\n|^[ \t]*[-*•] ", text, flags=re.MULTILINE):
        chunk = ""
        for sentence in re.split(r"(?<=[.!?]) ", " ".join(paragraph.split())):
            for piece in textwrap.wrap(sentence, PASSAGE_CHARACTERS):
                if chunk and len(chunk) + len(piece) >= PASSAGE_CHARACTERS:
                    yield chunk
                    chunk = ""
                chunk = f"{chunk} {piece}".strip()
        if any(map(str.isalpha, chunk)):
            yield chunk
