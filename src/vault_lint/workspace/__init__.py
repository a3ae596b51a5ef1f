"""Finding vaults, checking them, and keeping the results."""
