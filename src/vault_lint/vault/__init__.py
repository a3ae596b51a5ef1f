"""A vault: its names, where its links lead, and its graph. It knows no disk, git or output."""
