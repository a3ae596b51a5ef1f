"""A vault's health as data: the status report, and the review of notes that are due."""
