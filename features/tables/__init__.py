"""The Parquet tables: their schema, how a game becomes rows, and how rows are read back."""
