"""The records' mirror in Notion. docs/services.md says how each record arrives once.

To add a column, begin at `tables` and `fields`. `layout` and `mirrors` map them to one database,
writers call `changes`, `sync` and `merge` bring a row into step, and `polling` finds edits.
"""
