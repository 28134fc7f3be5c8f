import pytest
from mosaics import Truth

from napari_slidebank import SlideBankError
from napari_slidebank.answer.panel import verifications, verify
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank


def verdicts(bank, text):
    return [claim.verdict for claim in verify(bank, text, Monitor()).claims]


def test_each_claim_gets_its_verdict_and_its_patches(mixed, mosaic):
    earlier = verifications(mixed)
    result = verify(mixed, "Tumour is present. There is no fat. The margins are clear.", Monitor())
    assert [claim.verdict for claim in result.claims] == ["supported", "contradicted", "unverifiable"]
    assert result.verdict == "contradicted"
    for claim, tissue in zip(result.claims, ("tumor", "adipose"), strict=False):
        assert Truth.of(mosaic).share_on(tissue, [item.box for item in claim.evidence]) >= 0.8
    assert all(item.note == "A place to look, not a finding." for item in result.claims[2].evidence)
    assert verifications(Bank(mixed.path)) == [*earlier, result]


def test_what_was_not_assessed_is_never_supported(sample_bank):
    for text in ("There is perineural invasion.", "No perineural invasion.", "No amyloid.", "HER2 is negative."):
        assert verdicts(sample_bank, text) == ["unverifiable"]


def test_the_users_review_decides(sample_bank):
    sample_bank.review("perineural_invasion", "absent")
    sample_bank.review("stroma", "absent")
    assert verdicts(sample_bank, "Negative for perineural invasion. Stroma is seen.") == ["supported", "contradicted"]


def test_text_beyond_the_vocabulary_is_read_against_the_users_notes(sample_bank):
    sample_bank.review("stroma", note="There is solar elastosis in the dermis.")
    assert verdicts(sample_bank, "Solar elastosis is present.") == ["supported"]
    assert verdicts(sample_bank, "There is no solar elastosis.") == ["contradicted"]
    assert verdicts(sample_bank, "Demodex mites are present.") == ["unverifiable"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("fat " * 3000, "limit"), ("".join(f"The tumor is {mm} mm. " for mm in range(1, 400)), "parts")],
    ids=["blank", "long", "many claims"],
)
def test_bad_statements_are_refused(sample_bank, text, cause):
    with pytest.raises(SlideBankError, match=cause):
        verify(sample_bank, text, Monitor())
    assert not verifications(sample_bank)
