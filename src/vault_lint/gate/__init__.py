"""Which findings a change answers for."""
