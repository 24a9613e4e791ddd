"""Lessons for tests."""

from totalrecall import create_total_recall

ON_ERROR = "Discounts are stored as percentages, and not as cents."


def fill_briefing(memory, first=0):
    """Saves so many newer lessons that the earlier ones are told on their cues alone."""
    for number in range(first, first + 12):
        memory.save_lesson(
            "fact", f"Shelf {number} holds the spare parts of machine {number + 50}. " + "It is high up. " * 6
        )


def teach_error(project):
    with create_total_recall(str(project)) as memory:
        memory.save_lesson("fact", ON_ERROR, errors=["AssertionError: 1490"])
        fill_briefing(memory)
