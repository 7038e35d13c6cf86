"""The online families of format 1: the bettors and accounts that a statement can name.

They are frozen, bit for bit. Certificates and logs that users hold replay through them, so no number that they
compute may change. A new learner belongs outside the kernel. They only choose stakes: a referee tests every bet.
"""
