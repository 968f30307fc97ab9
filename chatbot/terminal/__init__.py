"""The REPL and everything else that draws on a terminal."""
