"""`chatbot serve`: turns HTTP into calls on a conversation, and its events into JSON and a page."""
