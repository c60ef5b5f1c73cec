"""Games, the multiplicative update, the self-play loop and the certificate."""
