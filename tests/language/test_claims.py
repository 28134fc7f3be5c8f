"""The sentences and their readings are model-labelled."""

import pytest

from napari_slidebank.language import compatible, parse_claims, parse_description, read_option
from napari_slidebank.language.forms import is_yes_no
from napari_slidebank.vocabulary import load_ontology

ONTOLOGY = load_ontology()
LVI, PNI, MARGIN, NODE = "lymphovascular_invasion", "perineural_invasion", "margin_involvement", "nodal_metastasis"


def brief(claims):
    """'+' present, '-' absent, '?' uncertain; '_' uncovered; '*' qualified."""
    return " ".join(
        {"present": "+", "absent": "-", "uncertain": "?"}[c.stance]
        + (c.signal or c.concept or ("tissue" if c.measurement else "_"))
        + (f":{c.measurement}:{c.low}:{c.high}" if c.measurement else "")
        + ("*" if c.qualifier and c.signal else "")
        for c in claims
    )


STATEMENTS = {
    "There is tumor and amyloid.": "+tumor +_",
    "No necrosis, calcification or LVI is seen.": f"-necrosis -calcification -{LVI}",
    "Necrosis and calcification are absent.": "-necrosis -calcification",
    "Necrosis cannot be excluded, but there is no tumor.": "?necrosis -tumor",
    "Necrosis is not absent.": "+necrosis",
    "The tumor is 3 mm from the margin.": f"-{MARGIN}*",
    "Tumor is present at the inked margin.": f"+{MARGIN}",
    "No tumor in lymph nodes.": f"-{NODE}",
    "The slide is 30% tumor and 50% stroma.": "+tumor:share:0.3:0.3 +stroma:share:0.5:0.5",
    "Tumor size: 2,5 x 1 cm\nLVI: not identified": f"+tumor:tumor_diameter:25.0:25.0 -{LVI}",
    "Tumor-free stroma.": "-tumor* +stroma",
    "The tumor is benign.": "-tumor",
    "No LVI, grade 2.": f"-{LVI} +intermediate_grade",
    "Tumor with necrosis is not identified.": "?tumor -necrosis",
    "Enlarged, hyperchromatic nuclei.": "+nuclear_enlargement",
    "Tumor invades stroma.": "+tumor +tumor*",
    "Tumor invades fat.": "+tumor +fat_invasion",
    "Tumor is not invading stroma.": "-tumor*",
    "Tumor is not invading fat.": "+tumor -fat_invasion",
    "ER+, HER2-.": "+receptor_status -receptor_status",
}

MORE_STATEMENTS = {
    "Sections show a moderately differentiated adenocarcinoma.": "+intermediate_grade +adenocarcinoma",
    "Negative for malignancy.": "-tumor",
    "There is no evidence of perineural or lymphovascular invasion.": f"-{PNI} -{LVI}",
    "Neither necrosis nor haemorrhage is identified.": "-necrosis -hemorrhage",
    "Tumour is present without necrosis.": "+tumor -necrosis",
    "Fat necrosis is noted.": "+fat_necrosis",
    "Brisk tumour-infiltrating lymphocytes.": "+tumor_infiltrating_lymphocytes*",
    "Findings are suspicious for lymphoma.": "?lymphoma",
    "The resection margins are uninvolved.": f"-{MARGIN}",
    "Carcinoma extends to the deep margin.": f"+{MARGIN}*",
    "Tumor cells are seen within a blood vessel.": f"+{LVI}",
    "The tumour measures approx. 800 µm.": "+tumor:tumor_diameter:0.8:0.8",
    "Necrosis accounts for less than 5% of the tissue.": "+necrosis:share:None:0.05",
    "Extensive necrosis is present; however, no mitoses are seen.": "+necrosis* -mitotic_figures",
    "No tumor is seen, and the stroma contains lymphocytes.": "-tumor +stroma +lymphocytes*",
    "Perineural invasion - absent": f"-{PNI}",
    "There isn't any adipose tissue.": "-adipose",
    "Invasive carcinoma is not identified.": "-invasive_carcinoma",
    "Non-keratinizing squamous cell carcinoma.": "+squamous_cell_carcinoma*",
    "DCIS may be present.": "?ductal_carcinoma_in_situ",
    "The nuclei are enlarged and cellularity is high.": "+nuclear_enlargement +high_cellularity",
    "Normal colonic mucosa, free of dysplasia or carcinoma.": "+normal_epithelium -dysplasia -tumor",
    "The tumor is ER positive.": "+tumor +receptor_status",
    "Tumor is present and necrosis is absent.": "+tumor -necrosis",
    "Sentinel lymph node: negative for metastatic carcinoma.": f"-{NODE}",
    "No tumor necrosis.": "-necrosis",
    "Tumor and necrosis are not present.": "-tumor -necrosis",
    "Stroma makes up 40-60% of the section.": "+stroma:share:0.4:0.6",
    "The slide does not show cancer.": "-tumor",
    "Adipose tissue with no atypia.": "+adipose -nuclear_atypia",
}


@pytest.mark.parametrize(("text", "expected"), (STATEMENTS | MORE_STATEMENTS).items())
def test_statement(text, expected):
    assert brief(parse_claims(ONTOLOGY, text)) == expected


def test_reason_is_kept():
    (claim,) = parse_claims(ONTOLOGY, "Tumor is present, supported by enlarged nuclei.")
    assert claim.because == "enlarged nuclei"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<think>Maybe necrosis.</think><answer>Tumor</answer>", "+tumor"),
        ("<think>There is tumor.", ""),
        ("There is stroma. Necrosis and calcification are", "+stroma ?necrosis ?calcification"),
    ],
)
def test_description(text, expected):
    assert brief(parse_description(ONTOLOGY, text)) == expected


@pytest.mark.parametrize(
    ("question", "option", "expected"),
    [
        ("Is there tumor?", "A. Yes, there is", "+tumor"),
        ("Is there tumor?", "not mentioned", ""),
        ("Is the slide free of tumor?", "yes", "-tumor"),
        ("Are margins clear?", "no", f"+{MARGIN}"),
        ("Is the tumor benign?", "yes", "-tumor"),
        ("Is there necrosis in the tumor?", "no", "-necrosis"),
        ("Is the tumor larger than 2 mm?", "no", "-tumor:tumor_diameter:2.0:None"),
        ("Is more than half of the tissue stroma?", "yes", "+stroma:share:0.5:None"),
        ("Which tissue is absent?", "fat", "-adipose"),
        ("Which tissue is most abundant?", "(b) stroma", "+stroma:dominant:None:None"),
        ("What percentage of the tissue is tumor?", "10-20%", "+tumor:share:0.1:0.2"),
        ("Is the tumor invading stroma?", "no", "-tumor*"),
        ("Is the tumor invading fat?", "no", "-fat_invasion"),
        ("What is the grade?", "II", "+intermediate_grade"),
        ("What is the margin status?", "close", "+_"),
    ],
)
def test_option(question, option, expected):
    assert brief(read_option(ONTOLOGY, question, option)) == expected


def test_yes_no():
    assert all(map(is_yes_no, ["any necrosis?", "Is there fat?", "Can you tell me if there is tumor?"]))
    assert not any(map(is_yes_no, ["What is it?", "Could you predict the grade?", "Is it benign or malignant?"]))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("adenocarcinoma", "no tumor", False),
        ("tumor", "no adenocarcinoma", True),
        ("LVI", "no tumor", False),
        ("grade 1", "poorly differentiated", False),
        ("tumor of 2 mm", "tumor larger than 1 cm", False),
        ("necrosis", "no extensive necrosis", True),
        ("tumor", "amyloid", None),
    ],
)
def test_compatible(a, b, expected):
    (first,), (second,) = parse_claims(ONTOLOGY, a), parse_claims(ONTOLOGY, b)
    assert compatible(ONTOLOGY, first, second) is compatible(ONTOLOGY, second, first) is expected
