"""Chat models: the built-in one, the providers' clients, and what their faults mean."""
