"""What every run shares: specs, the output folder, writing a certificate and matching one to a table."""
