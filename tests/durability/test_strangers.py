"""Damaged banks and heads, those of a stranger, and what a bank gives away."""

import io
import json
import os
import pickle
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from slides import tissue, write_svs

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.bank.arrays import pack_arrays, unpack_arrays, unpack_image
from napari_slidebank.core.head_file import SHIPPED_HEAD
from napari_slidebank.evidence.bank import Bank


def edit(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement, values) if values else database.executescript(statement)


def set_field(path, part, field, value):
    edit(path, "UPDATE parts SET data = json_set(data, ?, ?) WHERE name = ?", f"$.{field}", value, part)


def use(path):
    bank = open_bank(path)
    bank.export(path.with_suffix(".geojson"))
    bank.ask("Is there stroma?")
    return bank.signals()


class Touching:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 99", "newer bank format 99"),
        ("PRAGMA application_id = 0", "not a bank"),
        ("CREATE TRIGGER t AFTER INSERT ON entries BEGIN DELETE FROM anchors; END", "other tables"),
        ("DROP TABLE revision; CREATE VIEW revision AS SELECT random() AS number", "other tables"),
        ("DROP TABLE images", "other tables"),
        ("DELETE FROM parts WHERE name = 'map'", "lacks its map"),
        ("UPDATE parts SET data = 7 WHERE name = 'settings'", "damaged"),
        ("UPDATE parts SET data = substr(data, 1, 500) WHERE name = 'map'", "damaged"),
        ("UPDATE parts SET data = json_set(data, '$.width', 1e12) WHERE name = 'slide'", "damaged"),
        ("UPDATE parts SET data = json_set(data, '$.mpp[0]', 0) WHERE name = 'settings'", "damaged"),
        ("UPDATE anchors SET record = '{'", "damaged"),
    ],
)
def test_a_changed_bank_is_refused_and_not_overwritten(bank, slide, statement, cause):
    edit(bank.path, statement)
    before = bank.path.read_bytes()
    for attempt in (lambda: use(bank.path), lambda: build_bank(slide)):
        with pytest.raises(SlideBankError, match=cause):
            attempt()
    assert bank.path.read_bytes() == before


@pytest.mark.parametrize("kept", [0, 50, 5000, -100_000])
def test_a_cut_off_bank_is_refused(bank, kept):
    bank.path.write_bytes(bank.path.read_bytes()[:kept])
    with pytest.raises(SlideBankError, match=r"not a bank|cut off"):
        use(bank.path)


def test_a_lost_page_gives_the_same_signals_or_a_sentence(bank):
    edit(bank.path, "DELETE FROM images; UPDATE parts SET data = '' WHERE name GLOB 'spots/*' OR name = 'head'; VACUUM")
    sound, expected, refused = bank.path.read_bytes(), bank.signals(), 0
    for start in range(0, len(sound), 4096 * (len(sound) // 4096 // 40 + 1)):
        bank.path.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        try:
            assert use(bank.path) == expected
        except SlideBankError:
            refused += 1
    assert refused


def test_a_map_that_unpacks_to_too_much_is_not_unpacked(bank, monkeypatch):
    arrays = unpack_arrays(bank._bank.store.get("map"))
    monkeypatch.setattr("napari_slidebank.bank.arrays.LARGEST_BYTES", 10**6)
    bank._bank.store.put({"map": pack_arrays(compress=True, **arrays, padding=np.zeros(10**6))})
    with pytest.raises(SlideBankError, match="damaged"):
        open_bank(bank.path)


def test_a_pickle_in_a_bank_is_never_loaded(bank, tmp_path):
    file = io.BytesIO()
    np.savez(file, classes=np.array([Touching(tmp_path / "ran")], object))
    bank._bank.store.put({"map": file.getvalue()})
    with pytest.raises(SlideBankError, match="damaged"):
        use(bank.path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["pickle", "empty", "cut off", "newer"])
def test_a_bad_head_is_refused(slide, tmp_path, kind):
    shipped = SHIPPED_HEAD.read_bytes()
    content = {
        "pickle": pickle.dumps(Touching(tmp_path / "ran")),
        "empty": b"",
        "cut off": shipped[: len(shipped) // 2],
        "newer": shipped.replace(rb"\"format\":4", rb"\"format\":9"),
    }[kind]
    (tmp_path / "head.safetensors").write_bytes(content)
    with pytest.raises(SlideBankError, match=r"not a fitted tissue head|cut off|newer head"):
        build_bank(slide, head=tmp_path / "head.safetensors")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["head.safetensors", "skin.svs"]


def test_a_banks_model_server_is_not_contacted_unasked(bank):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        set_field(bank.path, "settings", "vlm", "a-model")
        set_field(bank.path, "settings", "vlm_url", f"http://127.0.0.1:{server.getsockname()[1]}/v1")
        with pytest.raises(SlideBankError, match="have not used"):
            use(bank.path)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_banks_network_path_is_not_followed(bank, slide, tmp_path):
    (tmp_path / "share").mkdir()
    moved = slide.rename(tmp_path / "share/skin.svs")
    set_field(bank.path, "slide", "path", f"/{moved}")  # the form of a Windows share, which here is a local file
    with pytest.raises(SlideBankError, match="needs the slide"):
        Bank(bank.path).open_slide()


@pytest.mark.parametrize("last_seen", ["pipe.svs", "x" * 5000 + "/a.svs", "a\0/b.svs", "C:\\Slides\\skin.svs", ""])
def test_an_odd_path_in_a_bank_does_not_hide_the_slide_beside_it(bank, slide, tmp_path, last_seen):
    os.mkfifo(tmp_path / "pipe.svs")
    record = bank._bank.view.slide.model_copy(update={"path": f"{tmp_path}/{last_seen}"})
    bank._bank.store.put({"slide": record})
    with Bank(bank.path).open_slide() as found:
        assert found.path == slide


def test_neither_bank_nor_export_holds_the_label_or_the_patients_name(tmp_path):
    slide = write_svs(tmp_path / "a.svs", tissue(900, 700, grain=6))
    assert b"Jane Roe" in slide.read_bytes()
    bank = build_bank(slide)
    bank.review("tumor", note="Is this Jane Roe's? " * 500)
    bank.undo_review()
    bank.export(tmp_path / "a.geojson")
    assert b"Jane" not in bank.path.read_bytes() + (tmp_path / "a.geojson").read_bytes()
    assert str(tmp_path) not in json.dumps(json.loads((tmp_path / "a.geojson").read_text()))
    with closing(sqlite3.connect(bank.path)) as database:
        blobs = database.execute("SELECT data FROM images UNION ALL SELECT data FROM parts").fetchall()
    images = [unpack_image(data).astype(int) for (data,) in blobs if data[:2] == b"\xff\xd8"]
    assert images and not any((image[..., 1] > image[..., 0] + 150).any() for image in images)  # the label is green
