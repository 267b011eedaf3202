"""My bot: a carefully tuned strategy."""

import zsir
from zsir.bots import champion


def act(view):
    return champion.act(view)


if __name__ == "__main__":
    zsir.run(act)
