"""What every game of bets on forecasts shares: its terms, its moves, its records and its scores."""
