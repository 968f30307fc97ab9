"""The parts of `chatbot ask`: what it reads, where the turn runs, and what it prints."""
