"""A mind that infers which target a hand is reaching for, in the plane or in space."""
