"""The best value of a constant in a lemma, held between a value that is proved and one that is refuted."""
