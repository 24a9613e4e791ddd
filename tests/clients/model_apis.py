"""A scripted turn, as the APIs of Anthropic, OpenAI (two) and Google would send it."""

import json
import time
import uuid


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def anthropic_message(turn: dict, model: str) -> dict:
    blocks = [{"type": "text", "text": turn["text"]}] if turn.get("text") else []
    for call in turn.get("tools", []):
        blocks.append({"type": "tool_use", "id": new_id("toolu"), "name": call["name"], "input": call["input"]})
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": blocks,
        "stop_reason": "tool_use" if turn.get("tools") else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def anthropic_events(message: dict):
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "usage": {"output_tokens": 20},
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
    }
    yield {"type": "message_stop"}


def responses_events(turn: dict):
    response = {"id": new_id("resp")}
    yield {"type": "response.created", "response": response}
    if turn.get("text"):
        yield {
            "type": "response.output_item.done",
            "item": {
                "type": "message",
                "role": "assistant",
                "id": new_id("msg"),
                "content": [{"type": "output_text", "text": turn["text"]}],
            },
        }
    for call in turn.get("tools", []):
        item = {"name": call["name"], "call_id": new_id("call")}
        if isinstance(call["input"], str):
            item.update(type="custom_tool_call", input=call["input"])
        else:
            item.update(type="function_call", arguments=json.dumps(call["input"]))
        if "namespace" in call:
            item["namespace"] = call["namespace"]
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def chat_completion(turn: dict, model: str) -> dict:
    message = {"role": "assistant", "content": turn.get("text")}
    for index, call in enumerate(turn.get("tools", [])):
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        made = {"index": index, "id": new_id("call"), "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(made)
    return {
        "id": new_id("chatcmpl"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if turn.get("tools") else "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    }


def chat_events(completion: dict):
    [choice] = completion["choices"]
    chunk = {**completion, "object": "chat.completion.chunk"}
    yield {**chunk, "usage": None, "choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}


def gemini_reply(turn: dict) -> dict:
    parts = [{"text": turn["text"]}] if turn.get("text") else []
    parts += [{"functionCall": {"name": call["name"], "args": call["input"]}} for call in turn.get("tools", [])]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120},
    }
