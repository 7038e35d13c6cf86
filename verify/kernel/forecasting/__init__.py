"""The continuous and the randomized game: their referees, rules and obligations."""
