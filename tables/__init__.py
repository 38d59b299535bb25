"""What is remembered, and the pure rules that change it."""
