"""The online bettors of format 1, bit for bit. They are frozen: certificates that users hold replay through them."""
