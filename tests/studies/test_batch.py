"""`slidebank batch` with the real model, on real clusters on loopback."""

import csv
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
import shapely
from slides import tissue, write_svs
from typer.testing import CliRunner

from napari_slidebank import build_bank, open_bank
from napari_slidebank.cli import app

ONE_THREAD = ["--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(*arguments, output=subprocess.DEVNULL, **variables):
            command = [sys.executable, "-m", *map(str, arguments)]
            process = subprocess.Popen(
                command, stdout=output, stderr=output, text=True, cwd=tmp_path, env=os.environ | variables
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def batch(start):
    def batch(*arguments, **variables):
        options = ["--out", "out", "--json"]
        return start("napari_slidebank", "batch", *arguments, *options, output=subprocess.PIPE, **variables)

    return batch


@pytest.fixture
def scheduler(start, tmp_path):
    process = start("distributed.cli.dask_scheduler", "--port", "0", "--scheduler-file", "dask.json", *ON_LOOPBACK)
    file = tmp_path / "dask.json"
    until(lambda: file.exists() and file.read_text().endswith("}"))
    return process, json.loads(file.read_text())["address"]


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def results(process):
    out, errors = process.communicate(timeout=300)
    assert out and "Traceback" not in errors, errors
    return json.loads(out)


def statuses(rows):
    return [row["status"] for row in rows]


def signals_of(path):
    return [(found["signal"], found["status"]) for found in open_bank(path).signals()]


def small_slide(path, seed, mpp=0.5):
    path.parent.mkdir(exist_ok=True)
    return write_svs(path, tissue(900, 700, seed, grain=6), mpp)


def test_the_command_builds_and_answers(without_workers, tmp_path, monkeypatch):
    small_slide(tmp_path / "slides/a.svs", 1)
    (tmp_path / "questions.txt").write_text("What is the HER2 status?")
    monkeypatch.chdir(tmp_path)
    words = ["batch", "slides", "--out", "out", "--questions", "questions.txt", "--json"]
    (row,) = json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)
    assert row["status"] == "built" and row["answers"][0]["declined"] and open_bank(row["bank"]).summary()["tissue_mm2"]
    assert '"declined"' in (tmp_path / "out/summary.csv").read_text("utf-8")


@pytest.mark.slow
def test_a_table_is_built_summarized_and_then_skipped(batch, sample, tmp_path, without_workers, monkeypatch):
    shutil.copy(sample, tmp_path / "=skin.svs")
    (tmp_path / "cut.svs").write_bytes(sample.read_bytes()[:100_000])
    small_slide(tmp_path / "x/a.svs", 1, mpp=None)
    small_slide(tmp_path / "y/a.svs", 2, mpp=None)
    (tmp_path / "top.geojson").write_text(shapely.to_geojson(shapely.box(0, 0, 2220, 1500)))
    (tmp_path / "cohort.csv").write_text(
        "slide,mpp,region\n=skin.svs,,top.geojson\ncut.svs,,\nx/a.svs,0.75,\ny/a.svs,,\ngone.svs,,\n"
    )
    questions = [
        "What is the HER2 status?",
        {"question": "How much tissue is there?", "options": ["0-100 mm²", "=1+1"]},
    ]
    (tmp_path / "questions.json").write_text(json.dumps(questions))
    arguments = ["cohort.csv", "--workers", 1, "--mpp", 1, "--questions", "questions.json"]

    rows = results(process := batch(*arguments))
    assert statuses(rows) == ["built", "failed", "built", "built", "failed"]
    assert process.returncode == 1
    assert "cut off" in rows[1]["error"] and "No such file" in rows[4]["error"] and rows[0]["error"] is None
    skin, stated, by_default = (open_bank(rows[index]["bank"]) for index in (0, 2, 3))
    assert skin.summary()["tissue_mm2"] < 0.7 * build_bank(sample).summary()["tissue_mm2"]
    assert [bank._bank.view.settings.mpp[0] for bank in (skin, stated, by_default)] == [0.499, 0.75, 1]

    with (tmp_path / "out/summary.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert statuses(table) == statuses(rows)
    assert float(table[0]["tissue_mm2"]) == skin.summary()["tissue_mm2"]
    assert (table[0]["bank"], table[0]["Q1 choice"]) == ("'=skin.slidebank", "declined")
    assert table[0]["Q2 choice"] == "0-100 mm²"
    assert table[0]["Q1 What is the HER2 status?"] == rows[0]["answers"][0]["answer"]

    banks = {path: path.read_bytes() for path in (tmp_path / "out").glob("*.slidebank")}
    monkeypatch.chdir(tmp_path)
    again = json.loads(CliRunner().invoke(app, ["batch", *map(str, arguments), "--out", "out", "--json"]).stdout)
    assert statuses(again) == ["skipped", "failed", "skipped", "skipped", "failed"]
    assert [row["answers"] for row in again] == [row["answers"] for row in rows]
    assert {
        path: path.read_bytes() for path in (tmp_path / "out").iterdir() if path.suffix not in (".csv", ".json")
    } == banks


@pytest.mark.slow
def test_a_killed_workers_slide_is_done_again(start, batch, scheduler, sample, tmp_path):
    small_slide(tmp_path / "slides/small.svs", 1)
    shutil.copy(sample, tmp_path / "slides/skin.svs")
    small_slide(tmp_path / "slides/twin.svs", 1)
    (tmp_path / "slides/bad.svs").write_text("not a slide")
    address = scheduler[1]
    doomed = start("distributed.cli.dask_worker", address, *ONE_THREAD, *ON_LOOPBACK)
    process = batch("slides", "--scheduler", address)
    until(lambda: any((tmp_path / "out").glob("*.unfinished")))  # it is the only worker, so this is its slide
    survivor = start("distributed.cli.dask_worker", address, *ONE_THREAD, *ON_LOOPBACK)
    doomed.kill()
    assert not any((tmp_path / "out").glob("*.slidebank"))

    assert statuses(results(process)) == ["failed", "built", "built", "built"]
    assert survivor.poll() is None
    on_a_laptop = shutil.copytree(tmp_path / "out", tmp_path / "laptop")
    shutil.rmtree(tmp_path / "slides")
    skin, small, twin = (signals_of(on_a_laptop / f"{name}.slidebank") for name in ("skin", "small", "twin"))
    assert skin == signals_of(sample) and small == twin


@pytest.mark.slow
def test_a_slide_that_kills_its_workers_fails_alone(batch, sample, tmp_path):
    (tmp_path / "out").mkdir()
    shutil.copy(build_bank(sample).path, tmp_path / "out")
    (tmp_path / "cohort.csv").write_text(f"slide\ncrash.svs\n{sample}\n")
    (tmp_path / "crash.py").write_text(
        "import os\n"
        "from napari_slidebank.studies import task\n"
        "from napari_slidebank.slide import open_slide\n"
        "task.open_slide = lambda path, **more: os._exit(9) if path.stem == 'crash' else open_slide(path, **more)\n"
    )
    settings = {"DASK_DISTRIBUTED__WORKER__PRELOAD": "['crash.py']"}
    settings["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = "0"
    rows = results(batch("cohort.csv", "--workers", 1, **settings))
    assert statuses(rows) == ["failed", "skipped"]
    assert "died" in rows[0]["error"]


@pytest.mark.slow
def test_a_lost_scheduler_is_a_sentence(batch, scheduler, sample):
    process = batch(sample.parent, "--scheduler", scheduler[1], DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="2s")
    assert any("Waiting for a worker" in line for line in process.stderr)
    scheduler[0].kill()
    assert process.wait(timeout=300) == 1
    errors = process.stderr.read()
    assert "scheduler was lost" in errors and "Traceback" not in errors, errors


@pytest.mark.slow
def test_a_scheduler_that_is_not_there_is_a_sentence(batch, sample):
    with socket.socket() as ours:  # bound, so that it is nobody else's, and not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        process = batch(sample.parent, "--scheduler", address, DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="1s")
        errors = process.communicate(timeout=300)[1]
    assert (process.returncode, errors.splitlines()[1:]) == (1, [f"No Dask scheduler answers at {address}."])
