import gmpy2

import verify


def test_the_callers_gmpy2_settings_change_nothing(tmp_path):
    def pages():
        for verb in (verify.certify, verify.audit):
            verb(forecast=[0.3, 0.7, 0.1] * 9, outcome=[1, 0, 1] * 9, out=tmp_path)
            yield (tmp_path / "report.html").read_text()

    usual = list(pages())
    with gmpy2.context(precision=8, round=gmpy2.RoundUp, trap_inexact=True):
        assert list(pages()) == usual
