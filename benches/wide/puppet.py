"""A scripted model that goes by the message, so that tasks can ask it at any time."""

from collections.abc import Callable

from support.model import Call, Hold, ScriptedModel, call
from support.replies import Request

# They ask for the chosen call, for a reply that does not end, and for a call that needs approval.
GO, WAIT, PAUSE = "Make the call.", "Wait for me.", "Ask me first."


class Puppet(ScriptedModel):
    def __init__(self) -> None:
        super().__init__()
        self.offered: list[str] = []
        self.chosen: Call | None = None
        self.results: list[str] = []
        self.script(*[self.reply] * 100_000)

    def reply(self, request: Request) -> object:
        self.requests.clear()
        self.offered = list(request.tools)
        if request.results:
            self.results = request.results
            return "Done."
        replies = {GO: self.chosen, WAIT: ["Well", Hold()], PAUSE: call("bash", command="true")}
        message = request.said_by("user")[-1]
        return next((reply for cue, reply in replies.items() if cue in message), "Done.")

    def result_of(self, turn: Callable[[str], object], chosen: Call) -> str:
        """What the model is told of its call, in a turn that `turn` runs to its end."""
        self.chosen, self.results = chosen, []
        ending = turn(GO)
        return self.results[0] if self.results else f"Error: no result in {ending}: {self.faults}"
