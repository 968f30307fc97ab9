"""Bytes into text and passages: attachments and the document index."""
