"""Sets of documents, indexed on disk and searched by words or also by meaning."""
