"""What is inferred about a partner."""
