"""Later questions over the same evidence: with each image's state kept, against plain calls to the same model."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from napari_slidebank import build_bank
from napari_slidebank.answer.asking import answer_question
from napari_slidebank.answer.vlm_judge import VlmJudge
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.models.vlm.loading import language_model
from napari_slidebank.slide import sample_slide

FIRST = "Is there stroma?", ()
LATER = [
    (
        "How would you describe the stroma in this section?",
        ("Loose and edematous", "Dense and collagenous", "Myxoid", "Hyalinized"),
    ),
    ("Does the stroma show desmoplasia?", ("Yes", "No")),
    ("Which cells does the stroma hold?", ("Fibroblasts", "Smooth muscle cells", "Chondrocytes", "None")),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vlm", default="smolvlm-256m")
    vlm = parser.parse_args().vlm
    with tempfile.TemporaryDirectory() as folder:
        view = Bank(build_bank(sample_slide(), Path(folder) / "sample.slidebank").path).view
        judge = VlmJudge(view, language_model(vlm, None, Monitor()))

        def ask(question, options, last, reuse):
            judge.model.backend.reuses_images = reuse
            wall, processor = time.perf_counter(), time.process_time()
            answer = answer_question(view, lambda _: judge, question, options, previous=last, force=True)
            return answer, time.perf_counter() - wall, time.process_time() - processor

        last, wall, processor = ask(*FIRST, None, True)
        print(f"First question: {len(last.evidence)} images, {wall:.1f} s ({processor:.1f} s of processor time)")
        ratios, differences = [], []
        for question in LATER:
            reused, *fast = ask(*question, last, True)
            plain, *slow = ask(*question, last, False)
            assert [item.id for item in reused.evidence] == [item.id for item in last.evidence]
            for one, other in zip(reused.evidence, plain.evidence, strict=True):
                differences += [abs(p - other.probabilities[option]) for option, p in one.probabilities.items()]
            ratios.append([before / after for before, after in zip(slow, fast, strict=True)])
            print(f"Reused {fast[0]:.1f} s ({fast[1]:.1f}), plain {slow[0]:.1f} s ({slow[1]:.1f})")
            last = reused
    for name, values in zip(("elapsed", "processor"), zip(*ratios, strict=True), strict=True):
        print(f"Speed-up in {name} time: median {median(values):.1f}, least {min(values):.1f}")
    print(f"Largest difference in a probability: {max(differences):.1e}")


if __name__ == "__main__":
    main()
