"""The browser game: from a key to its picture, and the pace of ten games at once."""

import asyncio
import json
import random
import shutil
import subprocess
import sys
import time
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import numpy as np
from harness import report
from playwright.sync_api import sync_playwright
from websockets.asyncio.client import connect

PRESSES = 80
GAMES, STEPS = 10, 90
ARROWS = ("ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight")

# A key counts as shown once the picture that has her facing its way has been painted.
WATCH = """
window.delays = [];
let pressed = null;
addEventListener("keydown", ({ code, timeStamp }) => (pressed = { code, timeStamp }));
const WAYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    this.addEventListener("message", ({ data }) => {
      const { kind, facing } = JSON.parse(data);
      if (kind !== "picture" || WAYS[facing[1]] !== pressed?.code) return;
      const { timeStamp } = pressed;
      pressed = null;
      requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp)));
    });
  }
};
"""


def new_game(url: str, **form: object) -> str:
    headers = {"content-type": "application/json"}
    with urlopen(Request(f"{url}api/cook", json.dumps(form).encode(), headers)) as answer:
        return json.load(answer)["key"]


def key_to_picture(url: str, real_time: bool) -> str:
    draw = random.Random(0)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(WATCH)
        page.goto(f"{url}#cook/{new_game(url, real_time=real_time)}")
        page.get_by_text("Move to start").wait_for()
        for number in range(1, PRESSES + 1):
            page.keyboard.press(ARROWS[number % len(ARROWS)])
            time.sleep(draw.uniform(0.17, 0.3))
        delays = page.evaluate("delays")
    median, high = np.percentile(delays, [50, 95])
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms ({len(delays)} keys shown)"


async def pace(url: str, key: str) -> float:
    draw, times = random.Random(key), {}
    async with connect(f"ws{url.removeprefix('http')}play/{key}", proxy=None) as socket:
        await socket.send('{"action": "."}')
        async for text in socket:
            message = json.loads(text)
            if message["kind"] == "over":
                break
            if message["kind"] == "picture":
                times[message["step"]] = time.perf_counter()
                if draw.random() < 0.5:  # people wait in about half of all steps
                    await socket.send(json.dumps({"action": draw.choice("UDLRI")}))
    return (STEPS - 1) / (times[STEPS] - times[1])


async def paces(url: str, keys: list[str]) -> list[float]:
    return await asyncio.gather(*(pace(url, key) for key in keys))


def main() -> None:
    command = [sys.executable, "-m", "mentalize", "serve", "--port", "0", "--json"]
    with TemporaryDirectory() as folder:
        server = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)
        try:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]
            rows = [
                ["Key to picture, real time", key_to_picture(url, real_time=True)],
                ["Key to picture, turn by turn", key_to_picture(url, real_time=False)],
            ]
            rates = asyncio.run(paces(url, [new_game(url, steps=STEPS) for _ in range(GAMES)]))
            rows.append([f"{GAMES} games at once", f"slowest {min(rates):.2f} steps a second"])
        finally:
            server.terminate()
            server.wait()
    report(
        "The browser game",
        "The planner with the default mind in `cramped_room`, its panel shown. Headless Chromium "
        f"runs on the same cores and presses {PRESSES} keys, three to six a second; each is timed "
        "from its event until its picture has been painted. The games at once are played over "
        "WebSockets, at a pace of six steps a second.",
        ["Measure", "Result"],
        rows,
    )


if __name__ == "__main__":
    main()
