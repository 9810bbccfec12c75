"""Apologises for late orders. Run it with: playhead record -- python3 agent.py"""

import asyncio
import json
import os
import random
import sys
import urllib.request
from typing import Any

import playhead


@playhead.tool(read_only=True)
async def look_up_order(id: int) -> dict[str, int]:
    await asyncio.sleep(random.random() / 20)  # a real one would ask a database
    return {"id": id, "days_late": random.randint(1, 9)}


@playhead.tool
def send_email(to: str, text: str) -> str:
    print(f"really sending to {to}", file=sys.stderr)
    with open("outbox.txt", "a") as outbox:
        outbox.write(f"{to}: {text}\n")
    return "sent"


STRING = {"type": "string"}
PARAMETERS = {"type": "object", "properties": {"to": STRING, "text": STRING}}
TOOLS = [{"type": "function", "function": {"name": "send_email", "parameters": PARAMETERS}}]


def ask_model(messages: list[Any]) -> Any:
    key = os.environ["OPENAI_API_KEY"]
    request = urllib.request.Request(
        os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions",
        json.dumps({"model": "gpt-5-mini", "messages": messages, "tools": TOOLS}).encode(),
        {"Authorization": f"Bearer {key}", "Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


async def main() -> None:
    orders = await asyncio.gather(*map(look_up_order, [1182, 1183, 1184]))
    playhead.mark("orders read")
    prompt = (
        f"It is {playhead.now()}, and this is ticket {playhead.uuid()}. Apologise to "
        f"customer@example.com for {orders}, and offer {5 + int(playhead.random() * 10)}% off."
    )

    messages = [{"role": "user", "content": prompt}]
    while (answer := ask_model(messages)).get("tool_calls"):
        messages.append(answer)
        for call in answer["tool_calls"]:
            try:
                content = send_email(**json.loads(call["function"]["arguments"]))
            except playhead.BlockedError as error:
                content = str(error)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
    print(prompt, answer["content"], sep="\n")


asyncio.run(main())
