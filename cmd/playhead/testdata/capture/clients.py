"""Tries aiohttp against the hosts that capture_test.go serves."""

import asyncio
import os
import sys

import aiohttp
from aiohttp import web
from yarl import URL

SITE = "https://api.listed.invalid"
PATH = "/echo/a%3Ab%2Fc?q=%2F&q"


async def put(session):
    url = URL(SITE + PATH, encoded=True)
    async with session.put(url, data="é") as response:
        assert response.url == url
        assert "x-playhead-upstream" not in response.request_info.headers
        assert await response.text() == f"PUT {PATH} api.listed.invalid é"


async def direct():
    async with aiohttp.ClientSession() as session:
        await put(session)
        await put(session)  # on the same connection
        async with session.get("http://api.listed.invalid/endless") as response:
            assert await response.content.readany() == b"first"


async def redirect():
    async def there(request):
        return web.Response(text=f"{request.path} {request.raw_headers}")

    other = web.ServerRunner(web.Server(there))
    await other.setup()
    await web.TCPSite(other, "127.0.0.1", 0).start()
    url = f"{SITE}/redirect?to=http://127.0.0.1:{other.addresses[0][1]}/there"
    async with aiohttp.ClientSession() as session, session.get(url) as response:
        seen = await response.text()
    assert seen.startswith("/there ") and "playhead" not in seen.lower()
    assert URL(os.environ["PLAYHEAD_URL"]).path not in seen
    await other.cleanup()


async def proxied():
    async with aiohttp.ClientSession(trust_env=True) as session:
        await put(session)


asyncio.run(globals()[sys.argv[1]]())
