"""What there is to say about a game beyond one equilibrium."""
