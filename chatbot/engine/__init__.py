"""The graph and what it calls. Slow to import, so it is loaded on first need."""
