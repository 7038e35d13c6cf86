"""The kind `audit`: its statement, whose records follow, and its verdict. From docs/certificate.md."""

from second_checker.naive_audits import OneAudit, TableAudit
from second_checker.naive_forecasts import GAME_KEYS, RANGE_KEYS
from second_checker.naive_monitors import Monitor
from second_checker.naive_numbers import keys, listed, names, need, setting, whole


class Audit:
    def __init__(self, statement):
        keys(statement, "kind alpha lag game", "layout independent rounded_to")
        self.alpha, game = setting(statement["alpha"]), statement["game"]
        keys(game, GAME_KEYS, RANGE_KEYS)
        count = len(names(game["given"]))
        need(0 < self.alpha < 1 and count > 0, "statement")
        need(game["kind"] == "continuous", "the audited game is not continuous")
        lag, threshold = statement["lag"], count / self.alpha
        is_independent, rounded_to = statement.get("independent", False), setting(statement.get("rounded_to", 0))
        need(type(is_independent) is bool, "independent")
        need((lag is None and count == 1) or not (is_independent or rounded_to), "a key of a Monitor's")
        if lag is None:
            self.audits = [Monitor(game, threshold, is_independent, rounded_to) for _ in range(count)]
        else:
            self.audits = [OneAudit(game, whole(lag, 1), threshold) for _ in range(count)]
        if "layout" in statement:
            keys(layout := statement["layout"], "margins shuffled by_event blank_outcomes")
            need(type(layout["shuffled"]) is type(layout["by_event"]) is bool, "layout")
            need(layout["blank_outcomes"] in ("worst", "ignore"), "layout")
            self.audits = [TableAudit(game, whole(lag, 1), threshold, x) for x in listed(layout["margins"], count)]
        self.current = self.audits[0]

    def record(self, record):
        if "forecaster" in record:
            keys(record, "forecaster")
            self.current = self.audits[whole(record["forecaster"], 0, len(self.audits) - 1)]
        else:
            need("restart" not in record or len(self.audits) == 1, "a restart needs one forecaster")
            self.current.record(record)

    def claims(self):
        verdict, is_undecided = "no-evidence", any(x.claims().get("undecided") is not None for x in self.audits)
        if any(audit.claims()["foul"] for audit in self.audits):
            verdict = "refuted"
        elif any(audit.claims()["first_crossing"] is not None for audit in self.audits):
            verdict = "evidence"
        elif is_undecided or all(2 ** audit.claims()["times"] < 1 / self.alpha for audit in self.audits):
            verdict = "unknown"
        return {"verdict": verdict, "forecasters": [audit.claims() for audit in self.audits]}
