"""Fills the records of an audit of quantiles with what the kernel counts in the table."""

from typing import cast

import numpy

from verify.games.audit.bets import Forecaster
from verify.games.audit.quantiles.bets import AuditedQuantiles, QuantileForecaster
from verify.games.audit.quantiles.ways import assumed_ways
from verify.games.audit.tallying import Tallier
from verify.games.audit.ways import TableWay
from verify.kernel.referee import Record


class QuantileTallier(Tallier):
    """Counts the levels, in place of the Brier loss."""

    _audited: AuditedQuantiles

    def forecaster(self, position: int) -> QuantileForecaster:
        if position not in self._read:
            self._read = {position: QuantileForecaster(self._audited, position)}
        return cast(QuantileForecaster, self._read[position])

    def _assumed_ways(self, forecaster: Forecaster) -> list[TableWay]:
        return assumed_ways(self._audited)

    def _scores(self, forecaster: Forecaster) -> Record:
        return {
            "rows": len(forecaster.scored),
            "times": len(numpy.unique(self._audited.view.batches[forecaster.scored])),
            "by_level": list(map(list, self.forecaster(forecaster.position).by_level())),
        }
