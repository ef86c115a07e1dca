"""Drives the terminal view as a user would."""

import asyncio
import time
from contextlib import asynccontextmanager

from tunewell.tui import TerminalApp

WAIT_TIMEOUT_SECONDS = 20


class TerminalDriver:
    def __init__(self, pilot):
        self.pilot = pilot

    def get_screen_text(self):
        return "\n".join(strip.text for strip in self.pilot.app.screen._compositor.render_strips())

    async def wait_until(self, condition):
        deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"Timed out. The screen shows:\n{self.get_screen_text()}"
            await asyncio.sleep(0.02)

    async def wait_for_text(self, expected_text):
        await self.wait_until(lambda: expected_text in self.get_screen_text())

    async def submit_dialog(self, shortcut, *keys):
        """Open the approval dialog with `shortcut`, press `keys` in it, and submit it."""
        await self.pilot.press(shortcut)
        await self.wait_for_text("Recorded as")
        await self.pilot.press(*keys, "enter")


@asynccontextmanager
async def open_terminal(workspace):
    async with TerminalApp(workspace).run_test(size=(140, 40), notifications=True) as pilot:
        yield TerminalDriver(pilot)
