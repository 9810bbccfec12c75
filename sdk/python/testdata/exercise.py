"""Prints what a program can see of the SDK. A replay must print the same, and nothing on stderr."""

import asyncio
import random
import sys

import playhead


class Declined(Exception):
    def __init__(self, card):
        super().__init__(f"declined {card['last']}")
        self.status = 402


def ran(value=None):
    print("ran", file=sys.stderr)
    return value


class Shop:
    @playhead.tool
    def charge(self, card):
        raise ran(Declined(card))


@playhead.tool
async def nap(seconds):
    return await asyncio.sleep(ran(seconds), seconds)


@playhead.tool
async def roll():
    return await asyncio.sleep(ran(random.random() / 50), random.random())


def attempt(what, call):
    try:
        print(f"{what}:", call())
    except (Declined, FileNotFoundError, playhead.PlayheadError) as error:
        print(f"{what}:", error, type(error).__name__, vars(error), getattr(error, "errno", ""))


async def report(seconds):
    print("ended:", await nap(seconds), playhead.uuid())


async def main():
    print("equal:", await asyncio.gather(roll(), roll(), roll()))
    await asyncio.gather(report(0.3), report(0.001))
    try:
        await asyncio.wait_for(nap(60), 0.05)
    except asyncio.TimeoutError:
        print("cancelled")


add = playhead.tool(lambda a, b: ran(a + b), name="add")
inner = playhead.tool(lambda: ran(playhead.uuid()), name="inner")
print("sync:", add(1, b=2), playhead.tool(lambda: ran(), name="nothing")())
attempt("error", lambda: Shop().charge({"last": 42}))
attempt("missing", playhead.tool(lambda: open(ran("/absent")).close(), name="read"))
attempt("result", playhead.tool(lambda: ran({"at": [{1}]}), name="set"))
attempt("arguments", lambda: add(b"", b""))
attempt("nested", playhead.tool(lambda: ran([inner(), str(playhead.now())]), name="outer"))
asyncio.run(main())
