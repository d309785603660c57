"""A client and a server that log vector clocks."""

import json

Clock = dict[str, int]


class Logger:
    def __init__(self, process: str) -> None:
        self.process = process
        self.clock: Clock = {}

    def log(self, event: str, received: Clock | None = None, **values: object) -> Clock:
        """Log one event, and return the clock to send along if the event is a send."""
        for process, counter in (received or {}).items():
            self.clock[process] = max(self.clock.get(process, 0), counter)
        self.clock[self.process] = self.clock.get(self.process, 0) + 1
        record = {"process": self.process, "clock": self.clock, "event": event}
        print(json.dumps({**record, "vars": values}), flush=True)
        return dict(self.clock)


client, server = Logger("client"), Logger("server")
request = client.log("request", waiting=True)
server.log("take request", request, busy=True)
reply = server.log("reply", busy=False)
client.log("take reply", reply, waiting=False)
