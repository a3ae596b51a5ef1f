"""The rules and their fixes. Rules know nothing of severity, suppression or output."""
