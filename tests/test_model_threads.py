"""What a model is sent over the turns of a thread."""

import itertools
import json
import uuid

import pytest
from PIL import Image

from support.account import Account
from support.events import of_type, stored_events, watching
from support.lab import Lab
from support.model import FORMATS, ApiError, Call, Stop, Thinking, call
from support.waiting import wait_until

LOOK = [Thinking("Let me think."), "Looking.", call("list_files")]
ANSWER = [Thinking("That is all."), "Done."]


class Thread:
    def __init__(self, lab, model):
        self.lab, self.model, self.id = lab, model, str(uuid.uuid4())

    def use(self, provider, **settings):
        name = self.model.environment(provider)["LANGSTAGE_MODEL_NAME"]
        lines = [f"LANGSTAGE_{key.upper()}={value}\n" for key, value in settings.items()]
        (self.lab.root / ".env").write_text("".join([f"LANGSTAGE_MODEL_NAME={name}\n", *lines]))
        self.lab.post("langstage-jupyter/reload").raise_for_status()

    def say(self, message, *replies):
        """Returns the turn's last frame."""
        self.model.script(*replies)
        return self.lab.chat(message, thread_id=self.id)[-1]

    def complete(self, message, *replies):
        """Returns the turn's last request."""
        assert self.say(message, *replies) == {"status": "complete", "outcome": "complete"}
        return self.model.requests[-1]

    def events(self, kind):
        return of_type(kind, stored_events(self.lab.root, self.id))


@pytest.fixture(scope="module")
def keyed_lab(tmp_path_factory, model_server):
    """It has every format's key, and takes its model from `.env`."""
    env = {name: value for one in FORMATS for name, value in model_server.environment(one).items()}
    account = Account(tmp_path_factory.mktemp("lab"), env | {"LANGSTAGE_MODEL_NAME": None})
    with Lab(account) as lab:
        yield lab.wait_until_serving()


@pytest.fixture
def thread(keyed_lab, model):
    keyed_lab.clear()
    Image.new("RGB", (8, 8)).save(keyed_lab.root / "a.png")
    thread = Thread(keyed_lab, model)
    thread.use("anthropic")
    return thread


def thoughts(request):
    """How many signed thoughts the request holds."""
    text = json.dumps(request.body)
    signed = sum(map(text.count, ['"signature"', '"encrypted_content"', '"thoughtSignature"']))
    return signed - text.count("skip_thought_signature_validator")


def breakpoints(request):
    """The places in Anthropic's `history` at which a cached prefix ends."""
    contents = [message["content"] for message in request.body["messages"]]
    blocks = [block for one in contents for block in (one if isinstance(one, list) else [{}])]
    return [place for place, block in enumerate(blocks, 3) if "cache_control" in block]


@pytest.mark.parametrize("provider", FORMATS)
def test_each_request_extends_the_last(thread, model, provider):
    thread.use(provider)

    thread.complete("One", LOOK, [Thinking("See."), call("read_file", path="a.png")], ANSWER)
    thread.complete("Two", LOOK, ANSWER)

    for last, request in itertools.pairwise(model.requests):
        assert json.dumps(request.history[: len(last.history)]) == json.dumps(last.history)
        assert request.body.get("prompt_cache_key") == last.body.get("prompt_cache_key")
        if provider == "anthropic":
            assert "cache_control" in request.body["system"][-1]
            assert breakpoints(request) == [len(last.history), len(request.history)]
    assert ("prompt_cache_key" in request.body) == (provider == "openai_responses")
    assert thoughts(request) == (0 if provider == "openai" else 4)
    counted = [event["usage"]["input"] for event in thread.events("replied")]
    assert counted == [request.tokens for request in model.requests]


def test_thinking_is_dropped_when_the_instructions_change(thread):
    thread.complete("One", LOOK, ANSWER)
    (thread.lab.root / "AGENTS.md").write_text("Use polars.")

    request = thread.complete("Two", LOOK, ANSWER)

    assert "Use polars." in request.system
    assert thoughts(request) == 1


def test_thinking_is_dropped_for_another_model_of_the_provider(thread):
    thread.complete("One", LOOK, ANSWER)
    thread.use("anthropic", model_name="anthropic:other")

    request = thread.complete("Two", ANSWER)

    assert (request.model, thoughts(request)) == ("other", 0)


def test_a_thread_goes_from_any_provider_to_any_other(thread):
    providers = [*FORMATS, *FORMATS]
    for number, provider in enumerate(providers):
        thread.use(provider)
        request = thread.complete(
            f"Turn {number}", [*LOOK, call("read_file", path="a.png")], ANSWER
        )

        assert len(request.said_by("tool")) == 2 * len(request.images) == 2 * (number + 1)
        assert request.said_by("assistant").count("Done.") == number


@pytest.mark.parametrize("provider", FORMATS)
def test_a_thread_goes_on_after_replies_that_came_to_nothing(thread, provider):
    thread.use(provider)
    thread.complete("One", LOOK, [Thinking("Nothing to add."), " "])
    cut = thread.say("Two", [Thinking("Hm."), "I will", Call("write_file", "{"), Stop("length")])
    refused = thread.say("Three", ApiError(400, "invalid_request_error", "No."))

    request = thread.complete("Four", LOOK, ANSWER)

    assert (cut["status"], refused["status"]) == ("error", "error")
    assert "\n".join(request.said_by("user")).split() == ["One", "Two", "Three", "Four"]
    assert request.said_by("assistant") == ["Looking.", "I will", "Looking."]


def test_stop_ends_a_wait(thread, model):
    model.script(ApiError(429, "rate_limit_error", "Slow down.", {"retry-after": 240}))
    frames = thread.lab.start_chat("One", thread_id=thread.id)
    with watching(thread.lab, thread.id) as events:
        waiting = next(event for event in events if event["type"] == "retrying")

    thread.lab.post("langstage-jupyter/cancel", {"thread_id": thread.id})

    assert (waiting["wait_ms"], list(frames)[-1]["status"]) == (240_000, "cancelled")
    assert thread.complete("Two", "Done.").said_by("assistant") == []


def test_later_turns_of_a_model_that_takes_no_images_work(thread, model):
    see = call("read_file", path="a.png")
    thread.complete("One", see, ApiError(400, "error", "Images are not supported."), "Done.")

    thread.complete("Two", see, "Done.")

    assert [len(request.images) for request in model.requests] == [0, 1, 0, 0, 0]
    assert len(thread.events("notice")) == 1


@pytest.mark.parametrize(("limit", "steps", "kind"), [(2, 2, "StepLimit"), (100, 4, "Repeating")])
def test_a_turn_that_was_ended_for_its_steps_can_continue(thread, limit, steps, kind):
    thread.use("anthropic", agent_max_steps=limit)

    error = thread.say("Go", *[LOOK] * steps)["error"]
    request = thread.complete("continue", LOOK, ANSWER)

    assert error.startswith(kind)
    assert "continue" in error
    assert len(request.said_by("tool")) == thoughts(request) == steps + 1


def test_a_compacted_thread_keeps_its_requests_and_outlives_the_engine(thread):
    thread.use("anthropic", model_context_tokens=12_000)
    lab, requests = thread.lab, []
    while not any(cut["of"] == "messages" for e in thread.events("compacted") for cut in e["cuts"]):
        assert len(requests) < 12
        requests.append(f"Request {len(requests)}.")
        last = thread.complete(requests[-1], LOOK, [Thinking("Hm."), "word " * 1000])
    compactions, engine = thread.events("compacted"), lab.engine()

    engine.kill()
    wait_until(lambda: lab.engine() not in (None, engine) and lab.health()["ready"], "an engine")
    request = thread.complete("And now?", ANSWER)

    assert request.history[: len(last.history)] == last.history
    assert thread.events("compacted") == compactions
    assert [one for one in requests if one not in "".join(request.said_by("user"))] == []
    assert thoughts(request) <= 2
