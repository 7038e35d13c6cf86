"""The search for a witness, in floats. It sees every outcome, and only proposes: the kernel counts and weighs."""
