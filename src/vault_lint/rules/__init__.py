"""Small generators of faults. They know nothing of severity, suppression, output or the clock."""
