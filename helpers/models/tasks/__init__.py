"""How the Operator trains and validates an acoustic model."""
