"""Rosales Núñez, Wisniewski and Seddah: character models on user-generated text."""
