import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from mosaics import write_mosaic
from statuses import with_points

from napari_slidebank import build_bank
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.report import Report, write_report


@pytest.fixture
def reported(mosaic, made_once, tmp_path):
    """The mosaic's bank, and the colorectal report that it holds."""

    def make(folder):
        bank = with_points(Bank(shutil.copy(build_bank(mosaic).path, folder)), "adipose", "lymphocytes", "stroma")
        bank.set_has_tumor(True)
        write_report(bank, "colorectal", Monitor())

    bank = Bank(shutil.copy(made_once("reported", make) / f"{mosaic.stem}.slidebank", tmp_path))
    return bank, bank.store.entries("report", Report)[0]


@pytest.fixture
def unseen_fat(made_once, test_data, tmp_path):
    """A mosaic of tumor and fat, and its bank, whose one anchor is on the tumor. Its model may call fat."""

    def make(folder):
        slide = write_mosaic(folder / "small.svs", test_data / "tiles/kather2016", ("tumor", "adipose"), mm2=1)
        with_points(Bank(build_bank(slide, max_anchors=1, has_tumor=True).path), "adipose")

    folder = made_once("unseen-fat", make)
    return folder / "small.svs", Bank(shutil.copy(folder / "small.slidebank", tmp_path))


@pytest.fixture
def model_server():
    """An OpenAI-compatible server. It gives the first of its `replies` whose key is in the prompt."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            content = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            prompt = content if isinstance(content, str) else content[-1]["text"]
            server.prompts.append(prompt)
            reply = next((text for key, text in server.replies.items() if key in prompt), "")
            body = json.dumps({"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.prompts, server.url = {}, [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
