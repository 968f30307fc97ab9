"""Threads in and out.

Out: `export` writes JSON, Markdown or CSV, and `target` makes the file appear whole.
In: `inputs` finds the files, and `json_files` and `databases` their records. `chatgpt`, `claude`, `langgraph` and
`llm_logs` read one program's each, as the messages of `said`. `chat` translates those into the form that `record`
checks, and `merge` adds what is new to the store.
"""
