"""What Sceptics and algorithms share: a state that changes each round, its plays, and induction over them."""
