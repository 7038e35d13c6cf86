"""Decision problems. Those with outcomes in a range are played here, and the others as forecasting games."""
