"""A model on an OpenAI-compatible server."""

import asyncio
import base64
import io
import os
from collections.abc import Sequence
from concurrent.futures import wait
from functools import cache
from typing import Any

import httpx2
import openai
from anyio.from_thread import start_blocking_portal
from PIL import Image
from pydantic import AliasPath, BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

from ...core.boxes import Pixels
from ...core.errors import SlideBankError
from .address import KEY_VARIABLE, leaves_this_computer
from .chat import THINKING_TOKENS, Checkpoint, Request
from .replies import Choice, Token, has_thinking, read_choice, without_thinking

RETRIES = 3  # the client backs off, and honors Retry-After
CHOICE_TOKENS = 16
TOP_LOGPROBS = 20  # the most that vLLM and Ollama give
OPTIONAL = {"logprobs": "logprob", "temperature": "temperature", "max_tokens": "max_completion_tokens"}
"""What a server may refuse, and the word by which its complaint is known."""
NO_QUOTA = "insufficient_quota"
_tls = cache(httpx2.create_ssl_context)  # reading the certificates takes longer than a small request


class Limits(BaseModel):
    seconds: PositiveFloat = Field(default=120, alias="SLIDEBANK_VLM_TIMEOUT")
    requests: PositiveInt = Field(default=8, alias="SLIDEBANK_VLM_REQUESTS")


class Position(BaseModel):
    """A token of a reply, or one that could stand in its place."""

    token: str
    logprob: float | None = None
    top_logprobs: list["Position"] | None = None


class Reply(BaseModel):
    """The parts of a chat completion that are read. Servers leave out any but the first."""

    choices: list[Any]
    content: str | None = Field(default=None, validation_alias=AliasPath("choices", 0, "message", "content"))
    positions: list[Position] | None = Field(
        default=None, validation_alias=AliasPath("choices", 0, "logprobs", "content")
    )
    finish_reason: str | None = Field(default=None, validation_alias=AliasPath("choices", 0, "finish_reason"))

    @property
    def text(self) -> str:
        return self.content or ""

    @property
    def tokens(self) -> list[Token]:
        return [
            (place.token, [(one.token, one.logprob) for one in place.top_logprobs or [] if one.logprob is not None])
            for place in self.positions or []
        ]

    @property
    def ran_out_thinking(self) -> bool:
        """A server may move the reasoning out of the content, which is then empty."""
        return self.finish_reason == "length" and (has_thinking(self.text) or not without_thinking(self.text))


class ServerBackend:
    def __init__(self, name: str, url: str) -> None:
        self._name, self._url = name, url
        self._key = (os.environ.get(KEY_VARIABLE) or os.environ.get("OPENAI_API_KEY") or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SlideBankError(f"The key in {KEY_VARIABLE} or OPENAI_API_KEY has a character that no key has.")
        try:
            self._limits = Limits.model_validate(dict(os.environ))
        except ValidationError as error:
            raise SlideBankError(f"{error.errors()[0]['loc'][0]} must be a number above 0.") from None
        self._thinks, self._is_compatible, self._refused = False, False, set[str]()

    def write(self, requests: Sequence[Request], max_tokens: int, checkpoint: Checkpoint) -> list[str]:
        return [reply.text for reply in self._send(requests, max_tokens, False, checkpoint)]

    def choose(self, requests: Sequence[Request], labels: Sequence[str], checkpoint: Checkpoint) -> list[Choice]:
        replies = self._send(requests, CHOICE_TOKENS, True, checkpoint)
        return [read_choice(reply.text, reply.tokens, labels) for reply in replies]

    def _send(self, requests: Sequence[Request], tokens: int, logprobs: bool, checkpoint: Checkpoint) -> list[Reply]:
        """The requests run on a loop of their own, so that a cancel drops them even while the server hangs."""
        checkpoint()
        with start_blocking_portal() as portal:
            replies = portal.start_task_soon(self._send_all, requests, tokens, logprobs)
            while not wait([replies], timeout=0.1).done:
                checkpoint()
            try:
                received = replies.result()
            except (openai.OpenAIError, TimeoutError) as error:
                raise SlideBankError(self._explain(error)) from None
        if received and not self._is_compatible:
            raise SlideBankError(self._explain(None))
        return received

    async def _send_all(self, requests: Sequence[Request], tokens: int, logprobs: bool) -> list[Reply]:
        # Neither a redirect nor a proxy for a loopback address may take tissue to a host that the user did not name.
        remote, hooks = leaves_this_computer(self._url), {"response": [_stop_retries]}
        http = openai.DefaultAsyncHttpxClient(
            follow_redirects=False, trust_env=remote, verify=_tls(trust_env=remote), event_hooks=hooks
        )
        limits, waiting = self._limits, set[asyncio.Timeout]()
        slots = asyncio.Semaphore(limits.requests)
        async with openai.AsyncOpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            timeout=openai.Timeout(limits.seconds, read=None),
            max_retries=RETRIES,
            http_client=http,
        ) as client:

            async def send(request: Request) -> Reply:
                """Ollama takes one at a time. So the wait starts again whenever any request is answered."""
                async with slots, asyncio.timeout(limits.seconds) as patience:
                    waiting.add(patience)
                    try:
                        reply = await self._complete(client, request, tokens, logprobs)
                    finally:
                        waiting.remove(patience)
                for other in waiting:
                    if not other.expired():
                        other.reschedule(asyncio.get_running_loop().time() + limits.seconds)
                return reply

            try:
                async with asyncio.TaskGroup() as group:
                    tasks = [group.create_task(send(request)) for request in requests]
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None
        return [task.result() for task in tasks]

    async def _complete(self, client: openai.AsyncOpenAI, request: Request, tokens: int, logprobs: bool) -> Reply:
        thinks, refused = self._thinks, set(self._refused)
        images = [{"type": "image_url", "image_url": {"url": _data_uri(image)}} for image in request.images]
        body: dict[str, Any] = {
            "model": self._name,
            "messages": [{"role": "user", "content": [*images, {"type": "text", "text": request.text}]}],
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": tokens + THINKING_TOKENS * thinks,
            **({} if "temperature" in refused else {"temperature": 0}),
            **({"logprobs": True, "top_logprobs": TOP_LOGPROBS} if logprobs and "logprobs" not in refused else {}),
        }
        try:
            response = await client.chat.completions.with_raw_response.create(**body)
        except (openai.BadRequestError, openai.UnprocessableEntityError, openai.PermissionDeniedError) as error:
            said = f"{error.param} {error.message}".lower()
            if not (named := {name for name, word in OPTIONAL.items() if name in body and word in said}):
                raise
            self._refused |= named
            self._thinks |= "max_tokens" in named  # OpenAI refuses it only for models that reason
            return await self._complete(client, request, tokens, logprobs)
        try:
            reply = Reply.model_validate_json(response.http_response.content)
        except ValidationError:
            return Reply(choices=[])
        self._is_compatible = True
        if reply.ran_out_thinking and not thinks:
            self._thinks = True
            return await self._complete(client, request, tokens, logprobs)
        return reply

    def _explain(self, error: Exception | None) -> str:
        server = f"The server at {self._url}"
        if isinstance(error, openai.APITimeoutError | TimeoutError):
            return (
                f"{server} did not answer in {self._limits.seconds:g} s; SLIDEBANK_VLM_TIMEOUT sets how long to wait."
            )
        if isinstance(error, openai.APIConnectionError):
            return f"{server} cannot be reached; check the address and that it is running."
        if not isinstance(error, openai.APIStatusError):
            return f"{server} did not reply as an OpenAI-compatible one does; its address usually ends in /v1."
        if error.status_code in (401, 403):
            return f"{server} refused the key; set {KEY_VARIABLE} to one that it accepts."
        if error.status_code == 404:
            return f"{server} has no model called {self._name}, or is not at that path, which usually ends in /v1."
        if NO_QUOTA in str(error.body):
            return f"{server} says that the account's quota is used up; check its plan and billing."
        if error.status_code == 429:
            return f"{server} is still too busy (429); try later, or lower SLIDEBANK_VLM_REQUESTS."
        if error.status_code < 400:
            return f"{server} redirects elsewhere, where no tissue is sent; give the final address."
        detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = str(detail).replace(self._key, "[key]") if self._key else str(detail)
        return f"{server} failed with status {error.status_code}: {' '.join(said.split())[:200]}"


async def _stop_retries(response: httpx2.Response) -> None:
    """A spent quota has the status of a rate limit, and no wait mends it."""
    if response.status_code == 429 and NO_QUOTA.encode() in await response.aread():
        response.headers["x-should-retry"] = "false"


def _data_uri(pixels: Pixels) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=95, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
