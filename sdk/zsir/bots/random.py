"""Plays any legal move."""

import zsir


def act(view: zsir.View) -> zsir.Move:
    return view.rng.choice(view.legal)


if __name__ == "__main__":
    zsir.run(act, stateless=True)
