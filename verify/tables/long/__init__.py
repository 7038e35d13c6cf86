"""Long tables, in which several rows make one forecast task, and tables of quantiles."""
