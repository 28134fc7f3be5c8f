"""A real llama.cpp server, with a tiny model that knows nothing. It tests the protocol."""

import shutil

import pytest
from vlm.servers import running
from vlm.tiny_gguf import DESCRIPTION, write_language_model, write_projector

from napari_slidebank import SlideBankError, open_bank, try_vlm

pytestmark = pytest.mark.skipif(
    not shutil.which("llama-server"), reason="llama-server is not on the PATH; conda-forge's llama.cpp has it"
)


@pytest.fixture
def command(tmp_path):
    return ["llama-server", "--offline", "--threads", "1", "--model", write_language_model(tmp_path / "tiny.gguf")]


@pytest.mark.slow
def test_a_finished_bank_is_asked(command, sample_bank, tmp_path):
    bank = open_bank(sample_bank.path)
    with running([*command, "--mmproj", write_projector(tmp_path / "mmproj.gguf")], tmp_path / "log") as url:
        assert try_vlm("tiny", url)["gives_probabilities"]
        answer = bank.ask("Is there a granuloma?", ["Yes", "No"], vlm="tiny", vlm_url=url)
        assert DESCRIPTION in bank.ask("Which organ is this?", vlm="tiny", vlm_url=url)["answer"]
    assert (answer["examiner"], answer["unparsed_replies"]) == ("tiny", 0) and answer["option"] in ("Yes", "No")
    assert set(answer["branches"]) == {"global", "anchor", "patch"}
    patches = [item for item in answer["evidence"] if item["level"] == "patch"]
    assert {item["description"] for item in patches} == {DESCRIPTION}
    # Their prompts are the same, so only their pixels can set them apart.
    assert len({round(item["probabilities"]["Yes"], 5) for item in patches}) > 1
    found = next(signal for signal in bank.signals() if signal["signal"] == "granuloma")
    assert [(one["model"], one["impression"]) for one in found["by_models"]] == [("tiny", "none_seen")]


@pytest.mark.slow
def test_a_server_without_its_mmproj_says_so(command, tmp_path):
    with running(command, tmp_path / "log") as url, pytest.raises(SlideBankError, match="mmproj"):
        try_vlm("tiny", url)
