"""Which of two forecasters is better."""
