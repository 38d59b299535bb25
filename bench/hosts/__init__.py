"""The same rules on other runtimes, for comparison."""
