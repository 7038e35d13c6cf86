"""A name that games pickled by release 0.2.0 refer to. `online/settings.py` reads what they hold."""


class Spec:
    """Holds the attributes of such a pickle's object, and does nothing else."""
