"""Text, tables, model folders and the types that the stages exchange."""
