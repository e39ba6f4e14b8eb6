"""What scripts/fit-power is made of."""


class InputError(Exception):
    """Something that the user can put right. The message says what."""
