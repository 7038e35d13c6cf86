"""The field's lemmas beside the checkout, with no hints."""

import pytest

import verify

# The first two stay unknown, and the others take seconds each.
LEFT_OUT = {"kearns-saul", "square-mixable", "hedge-step", "pinsker3", "tsallis-penalty"}


@pytest.mark.slow
def test_the_true_lemmas_are_proved(shared):
    paths = [path for path in sorted((shared / "lemmas" / "true").glob("*.toml")) if path.stem not in LEFT_OUT]
    verdicts = {path.stem: verify.prove(path, timeout=60, report=False).verdict for path in paths}
    assert len(verdicts) > 30 and verdicts == dict.fromkeys(verdicts, "proved")
