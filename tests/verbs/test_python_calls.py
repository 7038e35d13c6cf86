import inspect
import pickle
import pydoc

import pytest

import verify
from verify.cli import _COMMANDS

TABLE_VERBS = [verify.audit, verify.certify, verify.compare]


@pytest.mark.parametrize("verb", [*TABLE_VERBS, verify.check, verify.fuzz, verify.export])
def test_every_option_of_the_command_is_a_named_parameter(verb):
    build, purpose = _COMMANDS[verb.__name__]
    options = {action.dest for action in build(purpose)._actions} - {"help", "json"}
    assert set(inspect.signature(verb).parameters) == options


@pytest.mark.parametrize("verb", TABLE_VERBS)
def test_help_explains_the_table_options(verb):
    text = pydoc.render_doc(verb, renderer=pydoc.plaintext)
    assert "skip_bad_rows : bool" in text and "**options" not in text


@pytest.mark.parametrize(
    ("verb", "typed", "meant"),
    [
        (verify.audit, "forcast", "forecast"),
        (verify.audit, "alfa", "alpha"),
        (verify.certify, "groups", "group"),
        (verify.prove, "time_out", "timeout"),
        (verify.testing.assert_no_evidence, "features", "feature"),
    ],
)
def test_a_mistyped_keyword_gets_a_suggestion(verb, typed, meant):
    with pytest.raises(verify.BadInput, match=f"no keyword '{typed}'; did you mean '{meant}'") as caught:
        verb(**{typed: "x"})
    assert isinstance(caught.value, TypeError)


def test_options_may_be_spelled_as_in_a_spec():
    assert verify.certify(outcome=[1, "x"], **{"skip-bad-rows": True}).rows == 1


def test_a_verb_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(verify.audit)) is verify.audit
