"""Jobs for a worker process, which has to import them."""

from dataclasses import dataclass

import trio


@dataclass
class FailsAsItIsCancelled:
    error: Exception
    entrants = ()

    async def run(self, cache, report):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(trio.sleep_forever)
            report("begun")
            try:
                await trio.sleep_forever()
            finally:
                raise self.error
