"""The client, against a scripted server."""

import socket
import threading
import time

import numpy as np
import pytest
from vlm.scripted import Response, fails, picks, says, serving

from napari_slidebank.core.errors import Cancelled, SlideBankError
from napari_slidebank.core.progress import Monitor
from napari_slidebank.models.vlm import server as client
from napari_slidebank.models.vlm.chat import Request
from napari_slidebank.models.vlm.loading import language_model

PINK = np.full((64, 48, 3), (220, 120, 180), np.uint8)


def model_on(server, monitor=None):
    return language_model("some-model", server.url, monitor or Monitor())


def choose(server, count=1):
    return model_on(server).choose_each([Request(str(number), [PINK]) for number in range(count)], "AB")


def test_sends_the_image_and_asks_for_logprobs(server):
    server.script = lambda call: picks(A=0.3, B=0.6)
    assert choose(server)[0].probabilities == pytest.approx([1 / 3, 2 / 3])
    [call] = server.calls
    assert call.path == "/v1/chat/completions"
    assert [call.body[name] for name in ("model", "temperature", "top_logprobs")] == ["some-model", 0, 20]
    assert np.abs(call.images[0].astype(int) - PINK).max() <= 2


def test_requests_overlap_and_replies_keep_their_order(server, monkeypatch):
    monkeypatch.setenv("SLIDEBANK_VLM_REQUESTS", "3")
    together, active, most = threading.Barrier(3, timeout=30), set(), []

    def script(call):
        active.add(call.prompt)
        together.wait()
        most.append(len(active))
        active.remove(call.prompt)
        return says("AB"[int(call.prompt) % 2])

    server.script = script
    assert [choice.reply for choice in choose(server, 6)] == list("ABABAB")
    assert max(most) == 3


@pytest.mark.parametrize("status", [429, 500])
def test_retries_a_passing_fault(server, status):
    server.script = lambda call: fails(status) if len(server.calls) < 3 else says("B")
    assert choose(server)[0].probabilities == (0, 1)


@pytest.mark.parametrize(
    ("response", "message", "tries"),
    [
        (fails(429), "too busy", 4),
        (fails(500, "provide the mmproj"), "status 500: provide the mmproj", 4),
        (fails(401), "refused the key; set SLIDEBANK_API_KEY", 1),
        (fails(404), "has no model called some-model", 1),
        (Response(b"<html>Welcome</html>"), "did not reply as an OpenAI-compatible one", 1),
    ],
)
def test_a_lasting_fault_gets_a_sentence(server, response, message, tries):
    server.script = lambda call: response
    with pytest.raises(SlideBankError, match=message):
        choose(server)
    assert len(server.calls) == tries


@pytest.mark.parametrize("bad", [says(""), says(None), says("Hm."), Response({"choices": []}), Response(b'{"choi')])
def test_an_unreadable_reply_costs_one_item(server, bad):
    server.script = lambda call: bad if call.prompt == "1" else says("A")
    assert [choice.probabilities for choice in choose(server, 3)] == [(1, 0), None, (1, 0)]


def test_a_hang_times_out(server, monkeypatch):
    monkeypatch.setenv("SLIDEBANK_VLM_TIMEOUT", "0.2")
    server.script = server.hang
    with pytest.raises(SlideBankError, match=r"did not answer in 0\.2 s"):
        choose(server)


def test_cancel_ends_a_hang(server):
    monitor = Monitor()
    server.script = lambda call: monitor.cancel.set() or server.hang(call)
    with pytest.raises(Cancelled):
        model_on(server, monitor).write("Hello")


def test_a_server_that_is_not_running(monkeypatch):
    monkeypatch.setattr(client, "RETRIES", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(SlideBankError, match="cannot be reached"):
            language_model("m", f"http://127.0.0.1:{deaf.getsockname()[1]}", Monitor()).write("Hello")


def test_a_server_that_refuses_logprobs_gives_hard_votes(server):
    server.script = lambda call: fails(400, "logprobs is not supported") if "logprobs" in call.body else says("B")
    [choice] = choose(server)
    assert (choice.probabilities, choice.hard) == ((0, 1), True)


def test_a_model_that_thinks_is_given_more_tokens(server):
    server.script = lambda call: (
        says("<think>Hm</think>B") if call.body["max_tokens"] > 999 else says("", None, "length")
    )
    assert choose(server)[0].probabilities == (0, 1)


def test_follows_neither_a_redirect_nor_a_proxy(server, monkeypatch):
    with serving() as other:
        monkeypatch.setenv("http_proxy", other.root)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.script = lambda call: Response({}, 307, {"location": f"{other.url}/chat/completions"})
        with pytest.raises(SlideBankError, match="redirects elsewhere"):
            choose(server)
        assert not other.calls


def test_the_key_is_sent_and_never_shown(server, monkeypatch):
    monkeypatch.setenv("SLIDEBANK_API_KEY", "sk-secret")
    server.script = lambda call: fails(400, "x" * 195 + call.headers["authorization"].removeprefix("Bearer "))
    with pytest.raises(SlideBankError, match=r"x\[key\]$"):
        choose(server)


def test_a_bad_setting_is_named(server, monkeypatch):
    monkeypatch.setenv("SLIDEBANK_VLM_TIMEOUT", "soon")
    with pytest.raises(SlideBankError, match="SLIDEBANK_VLM_TIMEOUT must be a number"):
        model_on(server)


@pytest.mark.slow
def test_a_queue_of_one_at_a_time_does_not_time_out(server, monkeypatch):
    monkeypatch.setenv("SLIDEBANK_VLM_TIMEOUT", "3")
    turn = threading.Lock()

    def as_ollama(call):
        with turn:
            time.sleep(0.5)
        return says("Yes")

    server.script = as_ollama
    assert model_on(server).write_each([Request(f"{n}?") for n in range(8)], 5) == ["Yes"] * 8
    assert len(server.calls) == 8


def test_a_reasoning_model_of_openai_gets_only_what_it_takes(server):
    def as_openai(call):
        if "max_tokens" in call.body:
            return fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in call.body:
            return fails(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        if "logprobs" in call.body:
            return fails(403, "You are not allowed to request logprobs from this model")
        return says("B" if call.body["max_completion_tokens"] > 1000 else "", finish="length")

    server.script = as_openai
    (choice,) = model_on(server).choose_each([Request("Which?")], ["A", "B"])
    assert choice.hard and choice.probabilities == (0, 1)


def test_a_spent_quota_is_not_asked_again(server):
    server.script = lambda call: Response({"error": {"message": "No.", "code": "insufficient_quota"}}, 429)
    with pytest.raises(SlideBankError, match="quota is used up"):
        choose(server)
    assert len(server.calls) == 1
