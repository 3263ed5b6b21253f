"""What self-contained reports are made of: pages, charts, the machine's description, and CSV."""
