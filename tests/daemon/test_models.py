"""Both providers, through their real SDKs."""

import json

import pytest
from pydantic import BaseModel

from intents.errors import PermanentError, TransientError
from runtime.models import schemas
from runtime.models.base import Reply, Request, Tool, ToolCall, ToolResult, UserText
from runtime.models.fallback import Models
from runtime.settings import Settings
from tests.support.model_server import Say

TOOL = Tool("look", "Look", {"type": "object", "properties": {"at": {"type": "string"}}})


@pytest.fixture
async def connect(model, monkeypatch):
    opened = []

    def with_providers(*names):
        for name, value in (model.as_openai | model.as_anthropic).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("INTENTD_MODEL_ORDER", ",".join(names))
        opened.append(Models.configured(Settings()))
        return opened[-1]

    yield with_providers
    for models in opened:
        await models.close()


@pytest.fixture(params=["anthropic", "openai"])
def models(request, connect):
    return connect(request.param)


def ask(*messages, system="Be brief.", **fields):
    return Request("test", system, [UserText("hi"), *messages], **fields)


def ignore(text):
    pass


async def test_text_streams_and_usage_is_counted(models, model):
    model.answers(Say("Good morning", thinking=True))
    seen = []
    reply = await models.complete(ask(), seen.append)
    assert (reply.text, reply.stop, reply.usage.output, seen) == ("Good morning", "done", 5, ["Good m", "Good morning"])


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>\nThey greet me, so I greet them.\n</think>\n\nHello.", "Hello."),
        ("\n<think></think>Close it with </think>.", "Close it with </think>."),
        ("Models write <think>this</think> first.", "Models write <think>this</think> first."),
    ],
)
async def test_reasoning_in_front_of_an_answer_is_neither_shown_nor_kept(connect, model, written, answer):
    model.answers(written)
    seen = []
    assert (await connect("openai").complete(ask(), seen.append)).text == answer
    assert seen[-1] == answer and not any("greet" in each for each in seen)


async def test_a_tool_call_and_its_result_make_a_valid_next_request(models, model):
    model.answers(Say(calls=[("look", {"at": "sky"})], thinking=True), "Blue.")
    first = await models.complete(ask(tools=[TOOL]), ignore)
    assert (first.stop, json.loads(first.calls[0].arguments)) == ("tools", {"at": "sky"})
    stored = Reply.model_validate_json(first.model_dump_json())
    second = await models.complete(ask(stored, [ToolResult(first.calls[0].id, "blue")], tools=[TOOL]), ignore)
    assert second.text == "Blue."


def stream_of(*blocks, stop="tool_use"):
    """Anthropic's events for these blocks, each of which is followed by its deltas."""
    usage = {"input_tokens": 9, "output_tokens": 1, "cache_read_input_tokens": 7}
    yield {"type": "message_start", "message": {"model": "any", "usage": usage}}
    for index, (block, *deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "not_invented_yet"}
    totals = {"output_tokens": 30, "input_tokens": 12, "cache_read_input_tokens": None}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": totals}
    yield {"type": "message_stop"}


def tool_use(*pieces):
    block = {"type": "tool_use", "id": "call", "name": "look", "input": {}}
    return [block, *({"type": "input_json_delta", "partial_json": piece} for piece in pieces)]


@pytest.fixture
def replay(connect, model, monkeypatch):
    def complete(events):
        lines = [f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events]
        monkeypatch.setattr(model, "_anthropic", lambda *_: lines)
        model.answers("unused")
        return connect("anthropic").complete(ask(tools=[TOOL]), ignore, retries=0)

    return complete


async def test_anthropics_blocks_are_put_together_from_their_pieces(replay):
    thinking = [
        {"type": "thinking", "thinking": ""},
        *({"type": "thinking_delta", "thinking": piece} for piece in ("Look ", "up.")),
        {"type": "signature_delta", "signature": "signed"},
    ]
    hidden = {"type": "redacted_thinking", "data": "opaque"}
    text = [{"type": "text", "text": ""}, {"type": "text_delta", "text": "So."}, {"type": "citations_delta"}]
    reply = await replay(stream_of(thinking, [hidden], text, tool_use("", '{"at": "s', 'ky"}'), tool_use("")))
    assert (reply.text, [call.arguments for call in reply.calls]) == ("So.", ['{"at": "sky"}', "{}"])
    assert reply.native["content"][:2] == [{"type": "thinking", "thinking": "Look up.", "signature": "signed"}, hidden]
    assert (reply.usage.input, reply.usage.output, reply.usage.cache_read) == (12, 30, 7)


async def test_a_tool_call_that_the_token_limit_cuts_is_a_cut_answer(replay):
    assert (await replay(stream_of(tool_use('{"at": "s'), stop="max_tokens"))).stop == "cut"


async def test_a_stream_that_makes_no_sense_is_a_passing_fault(replay):
    with pytest.raises(TransientError, match="cannot be read"):
        await replay([{"type": "message_start"}])


async def test_blank_text_and_an_answer_of_thought_alone_go_back_in_a_form_that_is_taken(models, model):
    model.answers(Say("\n\n", calls=[("look", {})], thinking=True), Say(thinking=True), "Blue.")
    first = await models.complete(ask(tools=[TOOL]), ignore)
    so_far = [first, [ToolResult(first.calls[0].id, "blue")]]
    empty = await models.complete(ask(*so_far, tools=[TOOL]), ignore)
    assert (await models.complete(ask(*so_far, empty, UserText("Again."), tools=[TOOL]), ignore)).text == "Blue."
    assert model.calls[2].raw.count('"signature"' if model.calls[2].api == "anthropic" else '"Let me see."') == 2


async def test_another_models_odd_tool_calls_make_a_valid_request(models, model):
    rounds = []
    for arguments in ("", '{"at": "s', "[1]"):
        call = ToolCall(id="functions.look:0", name="look", arguments=arguments)
        native = {"model": "another", "message": {"reasoning_content": "Mine."}}
        rounds += [Reply(calls=(call,), native=native), [ToolResult(call.id, "No.", is_error=True)]]
    model.answers("Sorry.")
    assert (await models.complete(ask(*rounds, tools=[TOOL]), ignore)).text == "Sorry."
    assert "Mine." not in model.calls[0].raw


@pytest.fixture
def replay_chunks(connect, model, monkeypatch):
    def complete(deltas, *earlier, finish="stop", **last):
        chunks = [{"choices": [{"delta": each}]} for each in deltas] + [{"choices": [{"finish_reason": finish}]} | last]
        monkeypatch.setattr(model, "_openai", lambda *_: [f"data: {json.dumps(each)}\n\n" for each in chunks])
        model.answers("unused")
        return connect("openai").complete(ask(*earlier, tools=[TOOL]), ignore, retries=0)

    return complete


def piece(arguments, name=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


@pytest.mark.parametrize(
    "deltas",
    [
        [
            piece("{", "look", index=0, id="a"),
            piece("[", "see", index=1, id="b"),
            piece("}", index=0),
            piece("]", index=1),
        ],
        [piece("{}", "look", index=0, id="a"), piece("[]", "see", index=0, id="b")],
        [piece("{", "look", id="a"), piece("}"), piece("[]", "see", id="b")],
        [piece("{}", "look", id=""), piece("[]", "see", id="")],
        [piece("{", "look", index=0, id="a"), piece("}", "look", index=0, id="a"), piece("[]", "see", index=1)],
    ],
    ids=["interleaved", "one index", "no index", "no index or id", "name repeated"],
)
async def test_tool_calls_are_told_apart_however_a_server_marks_them(replay_chunks, deltas):
    reply = await replay_chunks(deltas)
    assert [(call.name, call.arguments) for call in reply.calls] == [("look", "{}"), ("see", "[]")]
    assert reply.stop == "tools" and len({call.id for call in reply.calls}) == 2


async def test_a_tool_calls_signature_goes_back_with_it(replay_chunks, model):
    signed = {"google": {"thought_signature": "opaque"}}
    first = await replay_chunks([piece("{}", "look", id="a", extra_content=signed), piece("{}", "look", id="b")])
    stored = Reply.model_validate_json(first.model_dump_json())
    await replay_chunks([{"content": "Blue."}], stored, [ToolResult("a", "blue"), ToolResult("b", "blue")])
    assert [each.get("extra_content") for each in model.calls[0].messages[1]["tool_calls"]] == [signed, None]


async def test_a_servers_own_word_for_the_end_and_half_its_usage_are_taken(replay_chunks):
    reply = await replay_chunks([{"content": "Hi."}], finish="eos", usage={"prompt_tokens": 3})
    assert (reply.stop, reply.usage.input) == ("done", 3)
    with pytest.raises(TransientError, match="cannot be read"):
        await replay_chunks([{"content": 7}])


async def test_openais_refusal_for_a_limit_spent_on_thinking_is_a_cut_answer(connect, model):
    model.answers(Say(status=400, reason="Could not finish the message because max_tokens was reached."))
    assert (await connect("openai").complete(ask(max_tokens=16), ignore)).stop == "cut"


async def test_no_effort_is_asked_of_a_model_that_has_none(connect, model):
    await connect("anthropic").complete(ask(model="claude-haiku-4-5"), ignore)
    assert "output_config" not in model.calls[0].body


@pytest.mark.parametrize("status", [400, 403])
async def test_a_refusal_is_given_in_the_servers_words(models, model, status):
    model.answers(Say(status=status, reason="Not for this account"))
    with pytest.raises(PermanentError, match=f"HTTP {status}: Not for this account"):
        await models.complete(ask(), ignore)


@pytest.mark.parametrize("stop", ["cut", "refused"])
async def test_the_reason_for_an_unfinished_answer_is_kept(models, model, stop):
    model.answers(Say("half", stop=stop))
    assert (await models.complete(ask(), ignore)).stop == stop


@pytest.mark.parametrize(
    "fault", [Say("a", stop="early"), Say("a", stop="broken"), Say("a", stop="error"), Say(status=529)]
)
async def test_a_passing_fault_is_tried_again_but_not_for_ever(models, model, fault):
    model.answers(fault, "Whole.")
    assert (await models.complete(ask(), ignore)).text == "Whole."
    model.answers(fault)
    with pytest.raises(TransientError):
        await models.complete(ask(), ignore)
    assert len(model.calls) == 3


@pytest.mark.parametrize(
    ("fault", "error"),
    [(Say(status=401), PermanentError), (Say(status=429, headers={"retry-after": "3600.5"}), TransientError)],
)
async def test_a_hopeless_call_is_not_repeated(models, model, fault, error):
    model.answers(fault)
    with pytest.raises(error):
        await models.complete(ask(), ignore)
    assert len(model.calls) == 1


@pytest.mark.parametrize("order", [("anthropic", "openai"), ("openai", "anthropic")])
async def test_providers_fall_back_in_order(connect, model, order):
    model.answers(Say(status=500), "From the second.")
    assert (await connect(*order).complete(ask(), ignore)).text == "From the second."
    assert tuple(call.api for call in model.calls) == order


async def test_anthropic_has_tiers_and_marks_the_lasting_prefix_for_caching(connect, model):
    models = connect("anthropic")
    await models.complete(
        ask(Reply(text="earlier"), UserText("now", context="[clock]"), tier="strong", lasting=2), ignore
    )
    await models.complete(ask(), ignore)
    body = model.calls[0].body
    assert [call.body["model"] for call in model.calls] == ["claude-sonnet-5-6", "claude-haiku-5-5"]
    assert "cache_control" in body["system"][0] and "cache_control" in body["messages"][1]["content"][-1]


async def test_thinking_goes_back_untouched_unless_what_came_before_has_changed(connect, model):
    models = connect("anthropic")
    model.answers(Say("One.", thinking=True))
    first = await models.complete(ask(), ignore)
    await models.complete(ask(first, UserText("more")), ignore)
    await models.complete(ask(first, UserText("more"), system="Edited."), ignore)
    assert ['"thinking"' in call.raw for call in model.calls] == [False, True, False]


async def test_anthropic_enforces_a_schema_unless_that_would_empty_a_dict(connect, model):
    class Closed(BaseModel):
        title: str

    class Open(BaseModel):
        counts: dict[str, int]

    for output in (Closed, Open):
        await connect("anthropic").complete(ask(schema=schemas.of_output(output, {})), ignore)
    closed, opened = model.calls
    assert closed.body["output_config"]["format"]["schema"]["required"] == ["title"]
    assert "format" not in opened.body["output_config"] and "{counts: {[key: string]: integer}}" in opened.system


async def test_a_key_meant_for_openai_is_not_sent_to_another_server(connect, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    await connect("openai").complete(ask(), ignore)
    assert "sk-secret" not in str(model.calls[0].headers)


def test_a_turn_with_tools_runs_on_anthropic_through_the_daemon(new_site, model):
    model.answers("/handy", Say(calls=[("schedule", {"seconds": 99})], thinking=True), Say("Enjoy.", thinking=True))
    chat = new_site(model.as_anthropic).up().chat()
    assert chat.say("time my tea somehow").endswith("Enjoy.")
    assert '"thinking"' in model.calls[2].raw
    assert chat.say("thanks") == "Enjoy."
