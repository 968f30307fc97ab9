"""The weather and date tools: their questions, their wording and their services."""
