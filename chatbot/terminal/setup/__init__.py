"""`chatbot setup`, which adds a provider."""
