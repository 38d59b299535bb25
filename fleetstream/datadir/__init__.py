"""`--data-dir`: what the embedded runner keeps between runs, as Kafka does for workers."""
