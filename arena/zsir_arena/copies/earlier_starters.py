"""Names the starters' strategies as they were released before they made and heeded calls.

Bots that were grown from those still have their text and their moves, which are no author's own.
"""

from pathlib import Path

EARLIER_STARTERS = {
    file.stem: file for file in Path(__file__).with_name("starters_before_calls").glob("*.txt")
}
"""This has the file that keeps each one's text, by the name that it had in its starter."""
