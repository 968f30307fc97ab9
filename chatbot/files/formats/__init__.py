"""One reader for each format. Each imports its library, so each is imported only when it is needed."""
