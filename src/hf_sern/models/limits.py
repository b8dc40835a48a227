"""The stated limits on input. Below them everything is read; past them the refusal comes before any work."""

MAX_TURN_CHARACTERS = 100_000
MAX_NARRATIVE_CHARACTERS = 2_000_000
MAX_SPEAKERS = 10_000
