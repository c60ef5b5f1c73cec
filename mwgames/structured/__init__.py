"""Games too large to write down, solved through best responses."""
