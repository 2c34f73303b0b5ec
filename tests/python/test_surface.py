"""What a release has offered, every later one offers: promised.txt only ever grows."""

from pathlib import Path

import buckram
from surface import surface

ORDERED = ("columns", "positional")
PARAMETERS = ("positional", "keywords")


def promised():
    lines = Path(__file__).with_name("promised.txt").read_text().splitlines()
    rows = (line.split(": ") for line in lines if not line.startswith("#"))
    return {subject: items.split() for subject, items in rows}


def broken(before, now):
    """Each subject that has lost items, or has gained a parameter that callers must give."""
    losses = {}
    for subject, items in before.items():
        present = now.get(subject, [])
        if subject.startswith(ORDERED):
            lost = [item for k, item in enumerate(items) if item not in present[k : k + 1]]
        else:
            lost = [item for item in items if item not in present]
        if subject.startswith(PARAMETERS):
            lost += [item for item in present if item not in items and item.isidentifier()]
        if lost:
            losses[subject] = lost
    return losses


def test_all_that_was_promised_is_there():
    before = promised()
    if len(buckram.devices()) == 1:
        del before["keys verify"]
    assert broken(before, surface()) == {}


def test_additions_pass_and_other_changes_do_not():
    before = {"keys a": ["x", "y"], "columns a": ["x", "y"], "positional f": ["x", "y=0"]}
    more = {"keys a": ["z", "y", "x"], "columns a": [*"xyz"], "positional f": ["x", "y=0", "z=1"]}
    assert broken(before, {**more, "keys b": ["x"]}) == {}
    for subject, items in [
        ("keys a", ["x", "z"]),
        ("columns a", ["x", "z", "y"]),
        ("positional f", ["x", "y=1"]),
        ("positional f", ["x", "y=0", "z"]),
    ]:
        assert list(broken(before, {**more, subject: items})) == [subject]
