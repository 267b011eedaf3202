"""Playing at a person's table in a browser."""

TURN = ".hand button:enabled, #pass:visible"
HURRY = "const later = setTimeout; setTimeout = (run, ms) => later(run, ms / 50)"


def press(locator):
    """By a key, which is never taken for the second tap of two."""
    locator.press("Enter")


def play_until(page, end="#again"):
    """The first legal move, again and again, until this button is offered."""
    choices = page.locator(f"{TURN}, #next-deal:visible, {end}:visible")
    while True:
        choices.first.wait_for()
        if page.locator(end).is_visible():
            return
        choices.first.dispatch_event("click")
