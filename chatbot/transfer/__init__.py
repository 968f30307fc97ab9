"""Threads in and out.

Out: `export` writes JSON, Markdown or CSV.
In: `sources` finds a file's records, `chat` and `chatgpt` translate other programs' into the form that
`record` checks, and `merge` adds what is new to the store.
"""
