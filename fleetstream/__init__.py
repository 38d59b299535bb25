"""The assembly: command line, configuration, the two runners, views and sinks."""
