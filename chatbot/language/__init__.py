"""Reading Japanese and English without a model."""
