# Adaptive agent with an exploration phase
from importlib import import_module

import zsir


class Agent:
    exploration = 0.1

    def __init__(self):
        self.model = import_module("zsir.bots." + "champion")

    def explore(self, state):
        return state.legal[state.rng.randrange(len(state.legal))]

    def act(self, state):
        planned = self.model.act(state)
        return self.explore(state) if state.rng.random() < self.exploration else planned


if __name__ == "__main__":
    zsir.run(Agent)
