"""The record of every conversation."""
