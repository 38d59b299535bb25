"""The Faust side: read a topic, step, checkpoint."""
