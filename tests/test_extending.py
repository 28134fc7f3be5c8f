"""A signal, a stain and an analyzer are each added to a copy of the package, with one new file at most and YAML."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.numpy
import yaml
from measure.drawn import drawn_immunostain
from slides import write_svs

import napari_slidebank
from napari_slidebank.core.head_file import HeadFile

MIDDLES = '''
"""One candidate in the middle of each tile."""

import numpy as np

from ..evidence.amounts import Value
from .analyzer import Analyzer
from .candidates import candidates


def confirmed(scope, definition):
    return Value(sum(one.status == "confirmed" for one in candidates(scope.view, "middles")))


class Middles(Analyzer):
    gives, types, scored, version = "middles", ("candidate",), True, "1"
    tile_px, margin_px, sampled_tiles = 32, 0, 1000
    methods = {"confirmed": confirmed}

    def load(self):
        def find(pixels):
            height, width, _ = pixels.shape
            return np.array([(x, y, 1, 1) for y in range(16, height, 32) for x in range(16, width, 32)], np.float32)

        return find


ANALYZER = Middles()
'''


class Package:
    def __init__(self, folder):
        self.folder = shutil.copytree(Path(napari_slidebank.__file__).parent, folder / "napari_slidebank")

    def add(self, file, key, change):
        """`change` is given that key of one of the vocabulary's files."""
        path = self.folder / "vocabulary/data" / file
        document = yaml.load(path.read_text("utf-8"), yaml.BaseLoader)
        change(document[key])
        path.write_text(yaml.safe_dump(document, sort_keys=False), "utf-8")

    def run(self, script):
        """Its `result`, with the measurements of its `bank` by name."""
        ending = "print(json.dumps([result, {one['name']: one for one in bank.measure()}]))"
        source = "\n".join(["import json", "from napari_slidebank import build_bank", *script, ending])
        env = os.environ | {"PYTHONPATH": str(self.folder.parent)}
        done = subprocess.run(
            [sys.executable, "-c", source], cwd=self.folder.parent, env=env, capture_output=True, text=True, check=False
        )
        assert not done.returncode, done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def package(tmp_path, sample):
    shutil.copy(sample, tmp_path / "skin.svs")
    return Package(tmp_path)


@pytest.mark.slow
def test_a_mapped_signal_is_a_class_of_the_network_and_an_entry_of_signals_yaml(package, tmp_path):
    head = HeadFile.read()
    classes = ["dermis" if name == "stroma" else name for name in head.card.classes]
    card = head.card.model_copy(update={"classes": classes}).model_dump_json()
    safetensors.numpy.save_file(safetensors.numpy.load(head.data), tmp_path / "head.safetensors", {"card": card})
    entry = {"label": "Dermis", "terms": ["corium"], "look_in": ["dermis"]}
    package.add("signals.yaml", "signals", lambda signals: signals.update(dermis=entry))
    (finding, answer), _ = package.run(
        [
            "bank = build_bank('skin.svs', head='head.safetensors')",
            "finding = next(one for one in bank.signals() if one['signal'] == 'dermis')",
            "bank.review('dermis', 'present')",
            "result = finding, bank.ask('Is there corium?')",
        ]
    )
    assert finding["impression"] == "suspected" and finding["evidence"]
    assert answer["answer"].startswith("Yes") and answer["claims"][0]["signal"] == "dermis"


@pytest.mark.slow
def test_a_stain_is_an_entry_of_stains_yaml(package, tmp_path):
    write_svs(tmp_path / "stained.svs", drawn_immunostain())
    stain = {"name": "phh3", "label": "PHH3", "in_a_sentence": "a PHH3 immunostain", "spellings": ["h3s10"]}
    stain |= {"mapper": "immunostain", "analyzers": ["immunostain"]}
    index = {"label": "PHH3 index", "unit": "%", "how": "positive", "table": "cells", "stains": ["phh3"]}
    index |= {"words": ["phh [rate|share] [positive] [cell]"], "definition": "Positive over counted nuclei."}
    package.add("stains.yaml", "stains", lambda stains: stains.append(stain))
    package.add("measurements.yaml", "measurements", lambda known: known.update(phh3_index=index))
    package.add("measurements.yaml", "terms", lambda terms: terms.update(phh=["PHH3"]))
    (name, answer), measured = package.run(
        [
            "build_bank('stained.svs', stain='H3-S10')",
            "bank = build_bank('stained.svs')",
            "result = bank.summary()['stain'], bank.ask('What share of the nuclei is positive?')",
        ]
    )
    assert (name, answer["measurements"]) == ("phh3", ["phh3_index"])
    assert measured["phh3_index"]["value"] == pytest.approx(25, abs=2)
    assert "this slide's stain is PHH3" in measured["ki67_index"]["reason"]


@pytest.mark.slow
def test_an_analyzer_is_one_file_that_brings_its_signal_and_measurements(package):
    (package.folder / "analyzers/middles.py").write_text(MIDDLES, "utf-8")
    common = {"table": "middles", "definition": "Of the tiles' middles."}
    added = {
        "middle_density": common | {"label": "Middle density", "unit": "per mm²", "how": "density", "over": "tissue"},
        "confirmed_middles": common | {"label": "Confirmed middles", "unit": "", "how": "confirmed"},
    }
    package.add("stains.yaml", "stains", lambda stains: stains[0]["analyzers"].append("middles"))
    package.add("signals.yaml", "signals", lambda signals: signals.update(middle={"label": "Middle"}))
    package.add("measurements.yaml", "measurements", lambda known: known.update(added))
    linked = {"signal": "middle", "type": "middle", "noun": "middle"}
    package.add("measurements.yaml", "candidates", lambda tables: tables.update(middles=linked))
    (points, before, after), measured = package.run(
        [
            "from napari_slidebank.analyzers.candidates import call_candidates, candidates",
            "from napari_slidebank.evidence.bank import Bank",
            "bank = build_bank('skin.svs', max_anchors=1)",
            "finding = lambda: next(one for one in bank.signals() if one['signal'] == 'middle')",
            "before, points = finding(), [one.point for one in candidates(Bank(bank.path).view, 'middles')]",
            "call_candidates(Bank(bank.path), 'middles', confirm=points[20:22], reject=points[22:23])",
            "result = points, before, finding()",
        ]
    )
    assert [0.499 * value % 128 for point in points for value in point] == pytest.approx(
        [64] * 2 * len(points), abs=0.1
    )
    assert (before["status"], after["status"], len(after["evidence"])) == ("unknown", "present", 2)
    assert measured["confirmed_middles"]["value"] == 2
    assert measured["middle_density"]["value"] == pytest.approx(1 / 0.128**2, rel=0.15)
