"""What the model is sent. `builder` is the one place that decides it."""
