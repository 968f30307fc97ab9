"""Walking a tree of messages that is given as each one's parent."""

from collections.abc import Container, Iterable, Mapping

Parents = Mapping[int, int | None]


def climb(
    parents: Parents, head: int | None, known: Container[int | None] = ()
) -> tuple[list[int], int | None]:
    """The messages from `head` back to the first known one, and that one: None if the root is passed."""
    passed = []
    while head is not None and head not in known:
        passed.append(head)
        head = parents[head]
    return passed, head


def holders(parents: Parents, heads: Iterable[int | None]) -> dict[int, int]:
    """Every message that a head leads back to, with the number of the first branch that holds it."""
    found: dict[int, int] = {}
    for number, head in enumerate(heads, 1):
        found |= dict.fromkeys(climb(parents, head, found)[0], number)
    return found
