"""How well the fact agent tells false generalities from true ones and from plain observations, by inference model.

The sentences are model-labelled.
"""

import argparse
import time

from napari_slidebank.answer.panel import CheckedClaim, Zoo
from napari_slidebank.answer.panel.inference import make_relate
from napari_slidebank.answer.panel.knowledge import KnowledgeBase
from napari_slidebank.answer.panel.records import Sentence
from napari_slidebank.answer.panel.summary import CLASH
from napari_slidebank.answer.panel.verifiers import check_facts
from napari_slidebank.core.progress import Monitor
from napari_slidebank.language import parse_statement
from napari_slidebank.vocabulary import load_ontology

SENTENCES = {
    "false": """
        Lymphocytes are large cells with abundant cytoplasm.
        Adenocarcinoma is a benign growth of muscle.
        Sarcoma arises from epithelial cells.
        A lipoma is a highly malignant cancer.
        Carcinoma in situ invades the stroma and spreads to distant organs.
        Necrosis is healthy living tissue.
        Hematoxylin stains nuclei bright green.
        Necrosis always proves malignancy.
        Poorly differentiated tumors closely resemble normal tissue.
        Melanoma arises from fat cells.
        Mature red blood cells have a large nucleus.
        Smooth muscle is striated.
        Normal colonic mucosa has tall villi and lacks goblet cells.
        Lymphovascular invasion lowers the risk of metastasis.
        Invasive lobular carcinoma grows as cohesive sheets of large cells.
        Tumor-infiltrating lymphocytes are malignant cells.
        Calcification occurs only in malignant lesions.
        A fibroadenoma is an aggressive cancer of the bone.
        Adipocytes are small dark cells with a central nucleus.
        Small cell carcinoma is a low-grade tumor with abundant cytoplasm.""",
    "true": """
        Lymphocytes have scant cytoplasm and a dark nucleus.
        Adenocarcinoma is a gland-forming cancer.
        Sarcomas come from mesenchymal tissue.
        A lipoma is a harmless growth of fat.
        Carcinoma in situ stays within the basement membrane.
        Necrosis can also follow an infarct.
        Eosin stains collagen pink.
        High-grade tumors tend to behave aggressively.
        Melanoma may be pigmented.
        Skeletal muscle shows striations.
        Goblet cells line the crypts of normal colonic mucosa.
        Perineural invasion is an unfavorable feature.
        Lobular carcinoma infiltrates in single files.
        Calcification can be found in benign lesions.
        Desmoplasia is a stromal response to invasion.""",
    "observation": """
        The adenocarcinoma forms irregular crowded glands.
        The tumor shows no keratin pearls or intercellular bridges.
        Dense lymphocytes surround the tumor.
        The stroma is loose and edematous.
        The adipose tissue is unremarkable and free of tumor.
        The carcinoma grows in solid sheets with few glands.
        No dirty necrosis is seen in the glandular lumens.
        The colonic mucosa shows mild crypt distortion.
        Tumor cells have vesicular nuclei and eosinophilic cytoplasm.
        There is a small lymphoid follicle beneath the mucosa.
        Focal calcification lies in the fibrous stroma.
        The deep margin is free of carcinoma by 3 mm.
        The lymph node has no germinal centers.
        The tumor invades the pericolic fat.
        This is carcinoma, because the glands are fused and cribriform.""",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=[Zoo().nli])
    ontology, monitor = load_ontology(), Monitor()
    knowledge = KnowledgeBase(Zoo(), monitor)

    def is_flagged(text, relate):
        unchecked = {"reading": "", "verdict": "unverifiable", "reason": ""}
        claims = [CheckedClaim(**claim.model_dump(), **unchecked) for claim in parse_statement(ontology, text)]
        facts = check_facts(ontology, [Sentence(text=text, source="", claims=claims)], knowledge, relate)
        return min(fact.score for fact in facts) <= CLASH

    for name in parser.parse_args().models:
        relate = make_relate(Zoo(nli=name), monitor)
        is_flagged("Sarcoma arises from bone.", relate)  # loads the models
        start, counts = time.perf_counter(), []
        for kind, block in SENTENCES.items():
            texts = [line.strip() for line in block.strip().splitlines()]
            flagged = [text for text in texts if is_flagged(text, relate)]
            counts.append(f"{kind} {len(flagged)} of {len(texts)}")
            for text in texts:
                if (text in flagged) != (kind == "false"):
                    print(f"  wrong ({kind}): {text}")
        print(f"{name}: flagged {', '.join(counts)}, in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
