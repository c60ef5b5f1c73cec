"""Ways to solve a game. They propose strategies; the certificate decides."""
