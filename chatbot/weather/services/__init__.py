"""Plain clients for outside services."""
