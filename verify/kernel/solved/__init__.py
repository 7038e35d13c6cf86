"""Games that are solved once, and not played round by round."""
