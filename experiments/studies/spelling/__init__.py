"""Hanneman, Monaikul and Nakatani: misspelled queries in translation and product search."""
