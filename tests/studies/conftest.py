import pytest

from napari_slidebank import SlideBankError
from napari_slidebank.studies.task import Outcome, failure


@pytest.fixture
def without_workers(monkeypatch):
    """The real work on each slide, but in this process, since a worker takes seconds to start."""

    def run_each(work, members, *_):
        for index, member in enumerate(members):
            try:
                yield index, Outcome(member, "failed", member.problem) if member.problem else work(member)
            except SlideBankError as error:
                yield index, failure(member, error)

    monkeypatch.setattr("napari_slidebank.studies.batch.run_each", run_each)
