"""Why a part of a certificate stays behind."""


class Unsupported(Exception):
    """It cannot be exported. The message says what, in words for a user."""
