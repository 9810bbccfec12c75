"""A small agent on each maker's Python SDK. It knows nothing of playhead.

Its arguments are a client and a model. It does one job with whole answers and one with
streams, and prints the last answer of each.
"""

import asyncio
import json
import os
import subprocess
import sys

PROMPT = "Run a command."
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}


def bash(arguments):
    return subprocess.check_output(arguments["command"], shell=True, text=True)


def claude_job(ask):
    """Does the job in Claude's format. ask returns the first block of an answer."""
    messages = [{"role": "user", "content": PROMPT}]
    tools = [{"name": "bash", "input_schema": SCHEMA}]
    while True:
        block = ask({"max_tokens": 100, "messages": messages, "tools": tools})
        if block["type"] == "text":
            return block["text"]
        result = {
            "type": "tool_result",
            "tool_use_id": block["id"],
            "content": bash(block["input"]),
        }
        messages += [
            {"role": "assistant", "content": [block]},
            {"role": "user", "content": [result]},
        ]


def first_block(events):
    block = next(event["content_block"] for event in events if "content_block" in event)
    deltas = [event["delta"] for event in events if event["type"] == "content_block_delta"]
    if block["type"] == "text":
        return {**block, "text": "".join(delta["text"] for delta in deltas)}
    return {**block, "input": json.loads("".join(delta["partial_json"] for delta in deltas))}


def anthropic_job(client, model, stream):
    def ask(request):
        if not stream:
            return client.messages.create(model=model, **request).content[0].to_dict()
        with client.messages.stream(model=model, **request) as events:
            return events.get_final_message().content[0].to_dict()

    return claude_job(ask)


def anthropic(model, stream):
    from anthropic import Anthropic

    return anthropic_job(Anthropic(), model, stream)


def anthropic_vertex(model, stream):
    from anthropic import AnthropicVertex

    token = os.environ["GOOGLE_CLOUD_ACCESS_TOKEN"]
    client = AnthropicVertex(region="us-east5", project_id="team", access_token=token)
    return anthropic_job(client, model, stream)


def openai_job(client, model, stream):
    messages = [{"role": "user", "content": PROMPT}]
    tools = [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}]
    request = {"model": model, "messages": messages, "tools": tools}
    while True:
        if stream:
            options = {"include_usage": True}
            with client.chat.completions.stream(**request, stream_options=options) as chunks:
                message = chunks.get_final_completion().choices[0].message
        else:
            message = client.chat.completions.create(**request).choices[0].message
        if not message.tool_calls:
            return message.content
        call = message.tool_calls[0]
        output = bash(json.loads(call.function.arguments))
        messages += [
            message.to_dict(),
            {"role": "tool", "tool_call_id": call.id, "content": output},
        ]


def openai(model, stream):
    from openai import OpenAI

    return openai_job(OpenAI(), model, stream)


def azure(model, stream):
    from openai import AzureOpenAI

    return openai_job(AzureOpenAI(api_version="2024-10-21"), model, stream)


def bedrock_client():
    import boto3

    return boto3.client("bedrock-runtime")


def converse(model, stream):
    client = bedrock_client()
    messages = [{"role": "user", "content": [{"text": PROMPT}]}]
    tools = [{"toolSpec": {"name": "bash", "inputSchema": {"json": SCHEMA}}}]
    request = {"modelId": model, "messages": messages, "toolConfig": {"tools": tools}}
    while True:
        if stream:
            block = first_converse_block(list(client.converse_stream(**request)["stream"]))
        else:
            block = client.converse(**request)["output"]["message"]["content"][0]
        if "text" in block:
            return block["text"]
        call = block["toolUse"]
        result = {"toolUseId": call["toolUseId"], "content": [{"text": bash(call["input"])}]}
        messages.append({"role": "assistant", "content": [block]})
        messages.append({"role": "user", "content": [{"toolResult": result}]})


def first_converse_block(events):
    starts = [e["contentBlockStart"]["start"] for e in events if "contentBlockStart" in e]
    deltas = [e["contentBlockDelta"]["delta"] for e in events if "contentBlockDelta" in e]
    if not starts:
        return {"text": "".join(delta["text"] for delta in deltas)}
    arguments = json.loads("".join(delta["toolUse"]["input"] for delta in deltas))
    return {"toolUse": {**starts[0]["toolUse"], "input": arguments}}


def invoke(model, stream):
    client = bedrock_client()

    def ask(request):
        body = json.dumps({"anthropic_version": "bedrock-2023-05-31", **request})
        if not stream:
            return json.load(client.invoke_model(modelId=model, body=body)["body"])["content"][0]
        events = client.invoke_model_with_response_stream(modelId=model, body=body)["body"]
        return first_block([json.loads(event["chunk"]["bytes"]) for event in events])

    return claude_job(ask)


def aiohttp(model, stream):
    from aiohttp import ClientSession

    async def ask(request):
        url, body = "https://api.anthropic.com/v1/messages", {"model": model, "stream": stream}
        headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"]}
        async with ClientSession(headers=headers, raise_for_status=True) as session:
            response = await session.post(url, json={**body, **request})
            if not stream:
                return (await response.json())["content"][0]
            lines = [line async for line in response.content if line.startswith(b"data:")]
            return first_block([json.loads(line.removeprefix(b"data:")) for line in lines])

    return claude_job(lambda request: asyncio.run(ask(request)))


for streamed in (False, True):
    print(globals()[sys.argv[1]](sys.argv[2], streamed))
