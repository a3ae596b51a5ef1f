"""Plain data that the layers exchange."""
