"""What a service tells its operator."""
