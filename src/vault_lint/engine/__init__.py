"""Finding vaults, running rules, and deciding which faults count and how much."""
