"""Runs tool calls through the scripted model, with or without a Jupyter server."""

from .lab import reply_in
from .replies import Call

ROUTES = ["local", "server"]


class Route:
    def run(self, *steps):
        """Have the model make the calls in one turn, and return the results that it received.

        Neighbouring calls form one reply. A function among them is run, with no arguments, once
        the calls before it have finished: it stands for what a user does meanwhile.
        """
        batches = [([], [])]
        for step in steps:
            if not isinstance(step, Call) and batches[-1][1]:
                batches.append(([], []))
            actions, calls = batches[-1]
            (calls if isinstance(step, Call) else actions).append(step)
        if batches[-1][1]:
            batches.append(([], []))
        results = []

        def reply(request):
            results.extend(request.results)
            actions, calls = batches.pop(0)
            for action in actions:
                action()
            return calls or "Done."

        self.model.script(*[reply] * len(batches))
        assert self.ask("Go ahead.").strip() == "Done."
        assert len(results) == sum(isinstance(step, Call) for step in steps)
        return results


class LocalRoute(Route):
    """`--ask`: files on disk, and kernels that end with the turn."""

    name = "local"

    def __init__(self, model, account, env=None):
        self.model, self.account, self.root, self._env = model, account, account.workspace, env

    def ask(self, message):
        finished = self.account.run("--ask", message, env=self._env)
        assert finished.returncode == 0, (finished.stderr, self.model.faults)
        return finished.stdout


class ServerRoute(Route):
    """`chat` under JupyterLab: the Contents API and the server's kernels."""

    name = "server"

    def __init__(self, model, lab):
        self.model, self.account, self.root, self.lab = model, lab.account, lab.root, lab

    def ask(self, message):
        frames = self.lab.chat(message)
        assert frames[-1] == {"status": "complete", "outcome": "complete"}, self.model.faults
        return reply_in(frames)


def failed(result):
    return result.startswith("Error: ")


def assert_succeeded(results):
    assert [result for result in results if failed(result)] == []
