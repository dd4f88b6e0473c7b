"""The one exception that plaudit raises for bad input."""


class InputError(ValueError):
    """Input that plaudit cannot use. The message says what is wrong and what to do."""
