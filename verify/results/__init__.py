"""Words, figures and pages drawn from the kernel's verdicts."""
