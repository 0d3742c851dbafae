"""The one error that is meant for users' eyes."""


class Refusal(Exception):
    """Bad input, or a step that cannot be taken yet. The message names the cause, in words fit to show."""
