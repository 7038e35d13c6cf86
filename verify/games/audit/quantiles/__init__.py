"""The standard audit of quantiles and intervals."""
